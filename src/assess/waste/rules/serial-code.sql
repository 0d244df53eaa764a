SELECT run, cores AS measure, (cores - 1) * hours AS wasted_cpu_hours
FROM judged_runs
WHERE coalesce(gpus, 0) = 0 AND coalesce(nodes, 1) = 1 AND cores > 1 AND busy_cores > $busy_cores_above AND busy_cores < $busy_cores
