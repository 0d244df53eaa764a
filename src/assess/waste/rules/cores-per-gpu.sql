-- A GPU's fair share is its node's cores over its node's GPUs, where nodes are recorded.
SELECT run, cores / gpus AS measure,
       (cores - busy_cores) * hours AS wasted_cpu_hours
FROM judged_runs j LEFT JOIN hardware n
    ON (n.cluster, n.partition, n.gpu_type) IS NOT DISTINCT FROM (j.cluster, j.partition, j.gpu_type)
WHERE gpus > 0 AND 100 * busy_cores / cores < $cpu_pct
  AND cores / gpus > $times_share * coalesce(n.cores_per_gpu, $share_cores)
