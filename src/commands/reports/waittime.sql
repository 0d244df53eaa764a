-- Hours from submission to start, by the key of waittime_jobs.sql.
SELECT passes_cutoff, key, jobs, unknown_waits, cpu_hours, gpu_hours, mean_h, std_h, min_h, max_h,
       quartiles[1] / 3600 AS p25_h, quartiles[2] / 3600 AS median_h, quartiles[3] / 3600 AS p75_h
FROM (
    SELECT passes_cutoff, key,
           CASE WHEN passes_cutoff THEN count(wait_s) ELSE count(*) END AS jobs, count(*) - count(wait_s) AS unknown_waits,
           sum(cpus * elapsed_s) / 3600 AS cpu_hours, sum(gpus * elapsed_s) / 3600 AS gpu_hours,
           avg(wait_s) / 3600 AS mean_h, stddev_samp(wait_s) / 3600 AS std_h,
           min(wait_s) / 3600 AS min_h, max(wait_s) / 3600 AS max_h,
           quantile_cont(wait_s, [0.25, 0.5, 0.75]) AS quartiles
    FROM waits GROUP BY passes_cutoff, key);
