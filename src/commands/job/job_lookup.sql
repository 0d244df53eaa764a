-- The runs that may be meant. Each branch has a range, so that most rows are skipped unread.
CREATE TEMP TABLE named_runs AS FROM (
    -- The components of a heterogeneous job follow its number.
    FROM filtered_runs WHERE job_number BETWEEN $lowest AND $highest + 128
        AND (list_contains($numbers::BIGINT[], job_number) OR list_contains($numbers, split_part(id, '+', 1)))
        AND list_contains($numbers::BIGINT[], array_id) IS NOT TRUE
    UNION ALL
    -- A dump without raw ids gives them no number.
    FROM filtered_runs WHERE job_number IS NULL AND contains(id, '+') AND list_contains($numbers, split_part(id, '+', 1))
    UNION ALL
    FROM filtered_runs WHERE array_id BETWEEN $lowest AND $highest AND list_contains($numbers::BIGINT[], array_id)
    UNION ALL
    FROM filtered_runs WHERE len($words) > 0 AND (list_contains($words, id) OR list_contains($words, source_id))
        AND list_has_any($numbers::BIGINT[], [job_number, array_id]) IS NOT TRUE
)
ORDER BY cluster, array_id, array_task, id, coalesce(submit_time, start_time);
