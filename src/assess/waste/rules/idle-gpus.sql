SELECT run, idle AS measure, idle * hours AS wasted_gpu_hours
FROM (SELECT *, len([pct FOR pct IN each_gpu_pct IF pct < $gpu_pct]) AS idle FROM judged_runs WHERE gpus > 1)
WHERE idle > 0 AND idle < len(each_gpu_pct)
