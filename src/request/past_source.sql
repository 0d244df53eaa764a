-- The runs that held resources or waited at $moment. One that is unfinished counts until it was last
-- seen; but if the latest ingest saw it, at $fed_until, it is taken to go on within its time limit.
WITH candidates AS (
    -- Apart, so that each part can skip most of the files by their statistics.
    FROM filtered_runs WHERE submit_time <= $moment::TIMESTAMP AND end_time > $moment::TIMESTAMP
    UNION ALL
    FROM filtered_runs WHERE submit_time IS NULL AND start_time <= $moment::TIMESTAMP AND end_time > $moment::TIMESTAMP
    UNION ALL
    FROM filtered_runs WHERE end_time IS NULL AND coalesce(submit_time, start_time) <= $moment::TIMESTAMP
        AND (to_time >= $moment::TIMESTAMP
             OR state IN ('RUNNING', 'SUSPENDED', 'PENDING') AND seen_time >= least($moment::TIMESTAMP, $fed_until::TIMESTAMP - INTERVAL 10 MINUTE)
                AND coalesce(epoch(start_time) + time_limit_s > epoch($moment::TIMESTAMP), true))
), present AS (
    SELECT *, coalesce(start_time <= $moment::TIMESTAMP, false) AS ran FROM candidates
    WHERE counted_s IS NOT DISTINCT FROM elapsed_s OR to_time > $moment::TIMESTAMP
)
SELECT cluster, id, "user", account, partition, qos, name, kind, ran,
       end_time IS NULL AND to_time < $moment::TIMESTAMP AS assumed,
       coalesce(tasks, 1) AS tasks, submit_time, time_limit_s,
       CASE WHEN ran THEN start_time END AS start_time,
       CASE WHEN ran THEN node_list END AS node_list,
       CASE WHEN ran THEN nodes ELSE coalesce(req_nodes, nullif(nodes, 0)) END AS nodes,
       CASE WHEN ran THEN cpus ELSE coalesce(req_cpus, nullif(cpus, 0)) END AS cpus,
       CASE WHEN ran THEN mem_bytes ELSE coalesce(req_mem_bytes, nullif(mem_bytes, 0)) END AS mem_bytes,
       CASE WHEN ran OR (req_gpus IS NULL AND start_time IS NOT NULL) THEN gpus ELSE req_gpus END AS gpus,
       CASE WHEN ran THEN gpu_type ELSE req_gpu_type END AS gpu_type,
       CASE WHEN ran THEN array_to_string([g.count || ':' || coalesce(g.type, '') FOR g IN gpu_types], ',') END AS gpu_types
FROM present
ORDER BY submit_time, id;
