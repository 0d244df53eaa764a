-- Any job in the history that used a GPU clears its owner.
WITH cleared AS (
    SELECT "user" FROM all_runs
    WHERE list_contains(getvariable('users_without_gpu_use'), "user")
      AND coalesce(start_time < $cleared_until, true) -- if cleared_until
    GROUP BY "user" HAVING bool_or(gpu_touched)
)
SELECT run, gpus * hours AS wasted_gpu_hours FROM judged_runs ANTI JOIN cleared USING ("user")
WHERE list_contains(getvariable('users_without_gpu_use'), "user")
  AND gpus > 0 AND NOT gpu_touched AND state IN ('COMPLETED', 'TIMEOUT')
QUALIFY count(*) OVER (PARTITION BY "user") > $jobs_above
    AND sum(gpus * elapsed_s::BIGINT) OVER (PARTITION BY "user") > 3600 * $gpu_hours_above
