-- Any job in the history that used a GPU clears its owner.
WITH cleared AS (
    SELECT DISTINCT "user" FROM summed('people')
    WHERE list_contains(getvariable('users_without_gpu_use'), "user") AND first_gpu_use IS NOT NULL
      AND first_gpu_use < $cleared_until -- if cleared_until
)
SELECT run, gpus * hours AS wasted_gpu_hours FROM judged_runs ANTI JOIN cleared USING ("user")
WHERE list_contains(getvariable('users_without_gpu_use'), "user")
  AND gpus > 0 AND NOT gpu_touched AND state IN ('COMPLETED', 'TIMEOUT')
QUALIFY count(*) OVER (PARTITION BY "user") > $jobs_above
    AND sum(gpus * elapsed_s::BIGINT) OVER (PARTITION BY "user") > 3600 * $gpu_hours_above
