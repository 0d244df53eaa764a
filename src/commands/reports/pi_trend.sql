-- By the quarter of an hour in which the jobs started, which no time zone splits.
SELECT epoch_us(start_time) // 900000000 * 900 AS time, count(*) FILTER (passes_cutoff) AS jobs,
       sum(cpu_hours) FILTER (passes_cutoff) AS cpu_hours, sum(gpu_hours) FILTER (passes_cutoff) AS gpu_hours,
       sum(w.wasted_gpu_hours) AS wasted_gpu_hours,
       sum(untouched_gpu_hours) FILTER (passes_cutoff AND gpus > 0) AS untouched_gpu_hours
FROM group_waste w WHERE (passes_cutoff OR w.wasted_gpu_hours > 0) AND start_time IS NOT NULL
GROUP BY time ORDER BY time;
