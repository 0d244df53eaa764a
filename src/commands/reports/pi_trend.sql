-- By the quarter of an hour in which the jobs started, which no time zone splits.
SELECT epoch_us(start_time) // 900000000 * 900 AS time, count(*) AS jobs, sum(cpu_hours) AS cpu_hours,
       sum(gpu_hours) AS gpu_hours, sum(CASE WHEN gpus > 0 THEN wasted_gpu_hours END) AS wasted_gpu_hours
FROM group_runs WHERE passes_cutoff AND start_time IS NOT NULL
GROUP BY time ORDER BY time;
