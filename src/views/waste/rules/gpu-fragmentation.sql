-- The fewest nodes must also hold the job's cores and memory.
SELECT run, gpus / nodes AS measure, needed
FROM (SELECT j.*, greatest(ceil(gpus / coalesce(nullif($node_gpus, 0), n.node_gpus)),
                           ceil(cpus / h.node_cpus), ceil(mem_gib / h.node_mem_gib)) AS needed
      FROM judged_runs j
      JOIN gpu_nodes n ON (n.cluster, n.partition, n.gpu_type) IS NOT DISTINCT FROM (j.cluster, j.partition, j.gpu_type)
      LEFT JOIN (FROM hardware WHERE cores_per_gpu IS NOT NULL) h
          ON (h.cluster, h.partition, h.gpu_type) IS NOT DISTINCT FROM (j.cluster, j.partition, j.gpu_type)
      WHERE gpus > 0 AND nodes > 1 AND gpu_mix IS NULL)
WHERE needed < nodes
