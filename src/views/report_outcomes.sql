-- Jobs and hours within the window by the job's final state, and by the tenth of its time limit that
-- each ended run used. A run that was requeued counts under the state of the run that ended the job.
WITH continued AS MATERIALIZED (FROM continued_runs), endings AS (
    SELECT c.cluster, c.source_id, c.began, arg_min(last.state, last.began) AS final_state
    FROM continued c LEFT JOIN (
        FROM (SELECT cluster, source_id, coalesce(submit_time, start_time) AS began, state FROM runs) r
        ANTI JOIN continued o ON o.source_id = r.source_id AND o.cluster IS NOT DISTINCT FROM r.cluster AND o.began = r.began
    ) last ON last.source_id = c.source_id AND last.cluster IS NOT DISTINCT FROM c.cluster AND last.began > c.began
    GROUP BY ALL
), parts AS (
    SELECT coalesce(final_state, state) AS state, e.source_id IS NULL AS is_last, elapsed_s, time_limit_s,
           cpus * window_s / 3600 AS cpu_h, passing_gpus(gpus, gpu_types) * window_s / 3600 AS gpu_h,
           CASE WHEN elapsed_s > 0 AND time_limit_s > 0 AND state NOT IN ('RUNNING', 'SUSPENDED')
                THEN least((10 * elapsed_s + time_limit_s - 1) // time_limit_s, 10) END AS tenth
    FROM runs r LEFT JOIN endings e
        ON e.source_id = r.source_id AND e.cluster IS NOT DISTINCT FROM r.cluster AND e.began = coalesce(r.submit_time, r.start_time)
)
SELECT grouping(state) = 0 AS is_state, state, tenth, count(*) FILTER (is_last) AS jobs, count(*) AS runs,
       fsum(cpu_h) AS cpu_hours, fsum(gpu_h) AS gpu_hours,
       fsum(CASE WHEN is_last THEN 0 * gpu_h ELSE gpu_h END) AS requeued_gpu_hours,
       fsum(time_limit_s::DOUBLE) FILTER (tenth IS NOT NULL) / 3600 AS asked_hours,
       fsum(elapsed_s::DOUBLE) FILTER (tenth IS NOT NULL) / 3600 AS used_hours,
       100 * used_hours / asked_hours AS limit_used_pct,
       100 * cpu_hours / nullif(sum(cpu_hours) OVER (PARTITION BY is_state), 0) AS cpu_share_pct,
       100 * gpu_hours / nullif(sum(gpu_hours) OVER (PARTITION BY is_state), 0) AS gpu_share_pct
FROM parts GROUP BY GROUPING SETS ((state), (tenth))
ORDER BY tenth, gpu_hours DESC NULLS LAST, cpu_hours DESC NULLS LAST, state;
