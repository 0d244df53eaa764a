-- Any job in the history that used a GPU clears its owner. Most are cleared within the window,
-- which leaves few to look up in all the rest.
WITH suspected AS (
    SELECT run, "user", gpus * hours AS gpu_hours FROM judged_runs
    WHERE gpus > 0 AND NOT gpu_touched AND state IN ('COMPLETED', 'TIMEOUT')
      AND "user" NOT IN (SELECT "user" FROM waste_runs WHERE gpu_touched)
    QUALIFY count(*) OVER (PARTITION BY "user") > $jobs_above
        AND sum(gpus * elapsed_s::BIGINT) OVER (PARTITION BY "user") > 3600 * $gpu_hours_above
), cleared AS (
    SELECT DISTINCT "user" FROM all_runs
    WHERE gpu_touched AND "user" IN (SELECT "user" FROM suspected)
      AND coalesce(start_time < $cleared_until, true) -- if cleared_until
)
SELECT run, 0 AS needed, gpu_hours AS wasted_gpu_hours FROM suspected ANTI JOIN cleared USING ("user")
