-- A job may be spread for the sake of memory, so the fewest nodes must hold what it used, with room.
SELECT run, cpus / nodes AS measure, needed
FROM (SELECT *, greatest(ceil(cpus / node_cores), ceil(1.25 * mem_used_gib / node_mem_gib)) AS needed
      FROM (SELECT j.*, n.node_mem_gib, coalesce(nullif($node_cores, 0), n.node_cpus) AS node_cores
            FROM judged_runs j JOIN hardware n
                ON (n.cluster, n.partition) IS NOT DISTINCT FROM (j.cluster, j.partition) AND n.gpu_type IS NULL
            WHERE gpus = 0 AND nodes > 1 AND mem_used_gib / node_mem_gib IS NOT NULL
              AND state IS DISTINCT FROM 'OUT_OF_MEMORY'))
WHERE needed < nodes AND 100 * cpus / nodes / node_cores < $node_pct
