-- A share is of the hours for which that figure was measured.
SELECT cluster, any_value(scheduler) AS scheduler, count(*) FILTER (is_last) AS jobs, count(*) AS runs,
       count(*) FILTER (end_time IS NULL AND state IN ('PENDING', 'RUNNING', 'SUSPENDED')) AS unfinished,
       min(from_time) AS first_time, max(to_time) AS last_time,
       100 * coalesce(sum(cpu_hours) FILTER (cpu_pct IS NOT NULL), 0) / nullif(sum(cpu_hours), 0) AS cpu_measured_pct,
       100 * coalesce(sum(cpu_hours) FILTER (mem_used_bytes IS NOT NULL), 0) / nullif(sum(cpu_hours), 0) AS mem_measured_pct,
       100 * coalesce(sum(gpu_hours) FILTER (gpu_touched IS NOT NULL), 0) / nullif(sum(gpu_hours), 0) AS gpu_measured_pct
FROM counted_runs
GROUP BY cluster
ORDER BY cluster;
