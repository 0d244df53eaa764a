-- A user's latest submission. An array counts as a whole.
SELECT coalesce(array_id::VARCHAR, id) AS id
FROM filtered_runs
WHERE true
    AND name = $name -- if name
ORDER BY coalesce(submit_time, start_time) DESC NULLS LAST, job_number DESC NULLS LAST
LIMIT 1;
