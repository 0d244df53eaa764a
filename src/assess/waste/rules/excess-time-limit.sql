-- A limit is sized for the longest job that has it, so one such job spares the others.
WITH needed_limits AS (
    SELECT DISTINCT "user", time_limit_s FROM started_runs
    WHERE time_limit_s >= 3600 * $unused_hours AND 100 * elapsed_s::DOUBLE >= $time_pct * time_limit_s
)
SELECT run, 100 * elapsed_s::DOUBLE / time_limit_s AS measure
FROM judged_runs ANTI JOIN needed_limits USING ("user", time_limit_s)
WHERE state = 'COMPLETED' AND interactive IS NOT TRUE AND time_limit_s - elapsed_s >= 3600 * $unused_hours
  AND needed_time_s < time_limit_s
