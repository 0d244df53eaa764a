-- A share is of the hours for which that figure was measured.
SELECT cluster, min(scheduler) AS scheduler, sum(jobs) AS jobs, sum(runs) AS runs, sum(unfinished) AS unfinished,
       min(first_time) AS first_time, max(last_time) AS last_time,
       100 * coalesce(sum(cpu_measured_h), 0) / nullif(sum(cpu_h), 0) AS cpu_measured_pct,
       100 * coalesce(sum(mem_measured_h), 0) / nullif(sum(cpu_h), 0) AS mem_measured_pct,
       100 * coalesce(sum(gpu_measured_h), 0) / nullif(sum(gpu_h), 0) AS gpu_measured_pct
FROM summed('status')
GROUP BY cluster
ORDER BY cluster;
