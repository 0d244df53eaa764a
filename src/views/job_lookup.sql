-- The runs that may be meant. Each branch has a range, by which whole files are skipped unread.
SELECT * REPLACE (to_json(gpu_types)::VARCHAR AS gpu_types, to_json(steps)::VARCHAR AS steps,
                  to_json(node_use)::VARCHAR AS node_use, to_json(gpu_use)::VARCHAR AS gpu_use)
FROM (
    -- The components of a heterogeneous job follow its number.
    FROM filtered_runs WHERE job_number BETWEEN $lowest AND $highest + 128 -- if lowest
        AND (list_contains($numbers::BIGINT[], job_number) OR list_contains($numbers, split_part(id, '+', 1))) -- if lowest
    UNION FROM filtered_runs WHERE array_id BETWEEN $lowest AND $highest AND list_contains($numbers::BIGINT[], array_id) -- if lowest
    UNION -- if both
    FROM filtered_runs WHERE list_contains($words, id) OR list_contains($words, source_id) -- if has_words
)
ORDER BY cluster, array_id, array_task, id, coalesce(submit_time, start_time);
