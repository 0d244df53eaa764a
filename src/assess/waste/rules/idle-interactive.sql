-- A session with a GPU is judged by the GPU, and spared if its CPUs were seen to work.
SELECT run, hours AS measure,
       coalesce(gpus, 0) * hours * (1 - coalesce(gpu_pct, 0) / 100) AS wasted_gpu_hours,
       coalesce((cores - busy_cores) * hours, 0) AS wasted_cpu_hours
FROM judged_runs
WHERE interactive AND CASE WHEN gpus > 0 THEN (gpu_pct < $gpu_pct OR NOT gpu_touched) AND coalesce(busy_cores < $busy_cores, true)
                           ELSE gpus = 0 AND busy_cores < $busy_cores END
