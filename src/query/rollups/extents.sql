-- A window that holds a file's extent cuts none of its runs.
SELECT stored_in, min(least(submit_time, start_time, from_time, to_time)) AS first_time,
       max(greatest(submit_time, start_time, from_time, to_time)) AS last_time,
       bool_and(from_time IS NOT NULL AND to_time IS NOT NULL) AS is_dated
FROM timed_runs('batch_runs') GROUP BY stored_in;
