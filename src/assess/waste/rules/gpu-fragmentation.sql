-- Where nodes are recorded, the fewest must also hold the job's cores and memory.
SELECT run, gpus / nodes AS measure,
       greatest(ceil(gpus / coalesce(nullif($node_gpus, 0), node_gpus)),
                CASE WHEN cores_per_gpu IS NOT NULL
                     THEN greatest(ceil(cpus / node_cpus), ceil(mem_gib / node_mem_gib)) END) AS needed_nodes
FROM judged_runs j JOIN hardware n
    ON (n.cluster, n.partition, n.gpu_type) IS NOT DISTINCT FROM (j.cluster, j.partition, j.gpu_type)
WHERE gpus > 0 AND nodes > 1 AND gpu_mix IS NULL AND needed_nodes < nodes
