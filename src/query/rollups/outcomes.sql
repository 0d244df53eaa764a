-- Jobs and hours within the window by the job's final state, and by the tenth of its time limit that
-- each ended run used. A run that was requeued counts under the state of the run that ended the job.
SELECT THE_KEYS, final_state AS state, tenth, count(*) FILTER (is_last) AS jobs, count(*) AS runs,
       fsum(cpu_h) AS cpu_h, fsum(gpu_h) AS gpu_h, sum(cost_s) AS cost_s,
       fsum(CASE WHEN is_last THEN 0 * gpu_h ELSE gpu_h END) AS requeued_gpu_h,
       sum(time_limit_s::DOUBLE) FILTER (tenth IS NOT NULL) AS asked_s, sum(counted_s::DOUBLE) FILTER (tenth IS NOT NULL) AS used_s
FROM (SELECT *, cpus * window_s / 3600 AS cpu_h, passing_gpus(gpus, gpu_types) * window_s / 3600 AS gpu_h,
             CASE WHEN elapsed_s > 0 AND time_limit_s > 0 AND state NOT IN ('RUNNING', 'SUSPENDED')
                  THEN least((10 * elapsed_s + time_limit_s - 1) // time_limit_s, 10) END AS tenth
      FROM priced_in_window('counted_runs'))
GROUP BY ALL
