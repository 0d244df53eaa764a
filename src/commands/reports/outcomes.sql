-- Jobs and hours within the window by the job's final state, and by the tenth of its time limit that
-- each ended run used.
SELECT grouping(state) = 0 AS is_state, state, tenth, sum(jobs) AS jobs, sum(runs) AS runs,
       fsum(cpu_h) AS cpu_hours, fsum(gpu_h) AS gpu_hours, sum(cost_s) / 3600 AS cost,
       fsum(requeued_gpu_h) AS requeued_gpu_hours, sum(asked_s) / 3600 AS asked_hours, sum(used_s) / 3600 AS used_hours,
       100 * used_hours / asked_hours AS limit_used_pct,
       100 * cpu_hours / nullif(sum(cpu_hours) OVER (PARTITION BY is_state), 0) AS cpu_share_pct,
       100 * gpu_hours / nullif(sum(gpu_hours) OVER (PARTITION BY is_state), 0) AS gpu_share_pct
FROM summed('outcomes') GROUP BY GROUPING SETS ((state), (tenth))
ORDER BY tenth,
         CASE WHEN $cpu THEN cpu_hours END DESC NULLS LAST,
         gpu_hours DESC NULLS LAST, cpu_hours DESC NULLS LAST, state;
