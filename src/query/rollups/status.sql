-- What the store has, and the hours for which each figure was measured.
SELECT THE_KEYS, min(scheduler) AS scheduler, count(*) FILTER (is_last) AS jobs, count(*) AS runs,
       count(*) FILTER (end_time IS NULL AND state IN ('PENDING', 'RUNNING', 'SUSPENDED')) AS unfinished,
       min(from_time) AS first_time, max(to_time) AS last_time, sum(cpu_hours) AS cpu_h, sum(gpu_hours) AS gpu_h,
       sum(cpu_hours) FILTER (cpu_pct IS NOT NULL) AS cpu_measured_h,
       sum(cpu_hours) FILTER (mem_used_bytes IS NOT NULL) AS mem_measured_h,
       sum(gpu_hours) FILTER (gpu_touched IS NOT NULL) AS gpu_measured_h
FROM counted_runs GROUP BY ALL
