-- A GPU that computes is not wasted for having memory to spare, so the larger share counts as used.
SELECT run, gpu_mem_pct AS measure,
       gpus * hours * (1 - least(greatest(gpu_pct, gpu_mem_pct), 100) / 100) AS wasted_gpu_hours
FROM judged_runs
WHERE gpus > 0 AND gpu_mem_pct < $memory_threshold AND coalesce(state NOT IN ('CANCELLED', 'FAILED'), true)
  AND 100 * most_gpu_mem_gib / gpu_mem_gib < $memory_threshold
QUALIFY count(*) OVER (PARTITION BY "user") >= $min_wasted_jobs
    AND sum(gpu_mem_gib - gpu_mem_used_gib) OVER (PARTITION BY "user") >= $min_wasted_gb
