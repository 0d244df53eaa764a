-- Only where the cluster has a GPU of at most half the size that would have done.
SELECT run, fullest_gpu_gib AS measure,
       gpus * hours * (1 - greatest(gpu_pct, gpu_mem_pct) / 100) AS wasted_gpu_hours
FROM judged_runs j
WHERE gpus > 0 AND gpu_touched AND gpu_pct < $gpu_pct AND fullest_gpu_gib < $used_gib AND gpu_mem_gib / gpus >= $gpu_gib
  AND EXISTS (FROM (SELECT DISTINCT cluster, gpu_gib FROM hardware) h
              WHERE h.cluster IS NOT DISTINCT FROM j.cluster
                AND h.gpu_gib BETWEEN coalesce(j.needed_gpu_gib, j.fullest_gpu_gib) AND j.gpu_mem_gib / j.gpus / 2)
