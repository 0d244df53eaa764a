-- Jobs and hours within the window by the job's final state, and by the tenth of its time limit that
-- each ended run used. A run that was requeued counts under the state of the run that ended the job.
WITH parts AS (
    SELECT final_state AS state, is_last, counted_s, time_limit_s, cost_s,
           cpus * window_s / 3600 AS cpu_h, passing_gpus(gpus, gpu_types) * window_s / 3600 AS gpu_h,
           CASE WHEN elapsed_s > 0 AND time_limit_s > 0 AND r.state NOT IN ('RUNNING', 'SUSPENDED')
                THEN least((10 * elapsed_s + time_limit_s - 1) // time_limit_s, 10) END AS tenth
    FROM priced_in_window('counted_runs') r
)
SELECT grouping(state) = 0 AS is_state, state, tenth, count(*) FILTER (is_last) AS jobs, count(*) AS runs,
       fsum(cpu_h) AS cpu_hours, fsum(gpu_h) AS gpu_hours, sum(cost_s) / 3600 AS cost,
       fsum(CASE WHEN is_last THEN 0 * gpu_h ELSE gpu_h END) AS requeued_gpu_hours,
       fsum(time_limit_s::DOUBLE) FILTER (tenth IS NOT NULL) / 3600 AS asked_hours,
       fsum(counted_s::DOUBLE) FILTER (tenth IS NOT NULL) / 3600 AS used_hours,
       100 * used_hours / asked_hours AS limit_used_pct,
       100 * cpu_hours / nullif(sum(cpu_hours) OVER (PARTITION BY is_state), 0) AS cpu_share_pct,
       100 * gpu_hours / nullif(sum(gpu_hours) OVER (PARTITION BY is_state), 0) AS gpu_share_pct
FROM parts GROUP BY GROUPING SETS ((state), (tenth))
ORDER BY tenth,
         CASE WHEN $cpu THEN cpu_hours END DESC NULLS LAST,
         gpu_hours DESC NULLS LAST, cpu_hours DESC NULLS LAST, state;
