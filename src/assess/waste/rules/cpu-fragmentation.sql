-- A job may be spread for the sake of memory, so the fewest nodes must hold what it used, with room.
SELECT run, cpus / nodes AS measure, needed_nodes
FROM (SELECT *, greatest(ceil(cpus / node_cores), ceil(coalesce(needed_mem_gib * nodes, mem_gib) / node_mem_gib)) AS needed_nodes
      FROM (SELECT j.*, n.node_mem_gib, coalesce(nullif($node_cores, 0), n.node_cpus) AS node_cores
            FROM judged_runs j JOIN hardware n
                ON (n.cluster, n.partition) IS NOT DISTINCT FROM (j.cluster, j.partition) AND n.gpu_type IS NULL
            WHERE gpus = 0 AND nodes > 1 AND mem_used_gib / node_mem_gib IS NOT NULL
              AND state IS DISTINCT FROM 'OUT_OF_MEMORY'))
WHERE needed_nodes < nodes AND 100 * cpus / nodes / node_cores < $node_pct
