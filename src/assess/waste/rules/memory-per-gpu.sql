-- A GPU's fair share is its node's memory over its node's GPUs, where nodes are recorded.
SELECT run, mem_gib / gpus AS measure,
       (mem_gib - mem_used_gib) * hours AS wasted_gib_hours
FROM judged_runs j LEFT JOIN hardware n
    ON (n.cluster, n.partition, n.gpu_type) IS NOT DISTINCT FROM (j.cluster, j.partition, j.gpu_type)
WHERE gpus > 0 AND 100 * mem_used_gib / mem_gib < $mem_pct AND state IS DISTINCT FROM 'OUT_OF_MEMORY'
  AND mem_gib / gpus > $times_share * coalesce(n.mem_gib_per_gpu, $share_gib)
  -- Every node gets the same memory, so one full node needs it all.
  AND (nodes > 1 AND needed_mem_gib::BIGINT * nodes >= mem_gib) IS NOT TRUE
