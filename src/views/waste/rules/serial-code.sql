SELECT run, cores AS measure, 1 AS needed, (cores - 1) * hours AS wasted_cpu_hours
FROM judged_runs
WHERE gpus = 0 AND nodes = 1 AND cores > 1 AND busy_cores > $busy_cores_above AND busy_cores < $busy_cores
