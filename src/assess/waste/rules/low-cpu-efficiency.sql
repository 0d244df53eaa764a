-- GPU jobs wait for their GPUs and people think between commands; other rules judge those.
SELECT run, 100 * busy_cores / cores AS measure,
       (cores - busy_cores) * hours AS wasted_cpu_hours
FROM judged_runs
WHERE coalesce(gpus, 0) = 0 AND cores > 1 AND interactive IS NOT TRUE AND 100 * busy_cores / cores < $cpu_pct
