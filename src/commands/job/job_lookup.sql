-- The runs that may be meant. Each branch has a range, so that most rows are skipped unread.
CREATE TEMP TABLE named_runs AS FROM (
    -- The components of a heterogeneous job follow its number.
    FROM filtered_runs WHERE job_number BETWEEN $lowest AND $highest + 128 -- if lowest
        AND (list_contains($numbers::BIGINT[], job_number) OR list_contains($numbers, split_part(id, '+', 1))) -- if lowest
        AND list_contains($numbers::BIGINT[], array_id) IS NOT TRUE -- if lowest
    UNION ALL FROM filtered_runs WHERE array_id BETWEEN $lowest AND $highest -- if lowest
        AND list_contains($numbers::BIGINT[], array_id) -- if lowest
    UNION -- if both
    FROM filtered_runs WHERE list_contains($words, id) OR list_contains($words, source_id) -- if has_words
)
ORDER BY cluster, array_id, array_task, id, coalesce(submit_time, start_time);
