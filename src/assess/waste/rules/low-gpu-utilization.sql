-- A job that fills the GPU's memory needs that GPU, however little it computes.
SELECT run, gpu_pct AS measure,
       gpus * hours * (1 - gpu_pct / 100) AS wasted_gpu_hours
FROM judged_runs
WHERE gpus > 0 AND gpu_pct < $gpu_pct AND (gpu_mem_pct < $gpu_mem_pct OR gpu_mem_used_gib = 0)
