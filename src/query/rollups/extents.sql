-- A window that holds a file's extent cuts none of its runs. Runs without dates have files of their own.
SELECT stored_in, min(least(submit_time, start_time, from_time, to_time)) AS first_time,
       max(greatest(submit_time, start_time, from_time, to_time)) AS last_time
FROM timed_runs('batch_runs') GROUP BY stored_in;
