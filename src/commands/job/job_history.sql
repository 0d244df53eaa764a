-- The latest first. A job that never started shows what it asked for, as it does in the queue.
SELECT id, "user", account, kind, name, state, partition, qos, NULL AS reason, node_list, cluster, tasks,
       CASE WHEN start_time IS NULL AND elapsed_s = 0 THEN coalesce(req_gpus, nullif(gpus, 0)) ELSE gpus END AS gpus,
       CASE WHEN start_time IS NULL AND elapsed_s = 0 THEN coalesce(req_cpus, nullif(cpus, 0)) ELSE cpus END AS cpus,
       CASE WHEN start_time IS NULL AND elapsed_s = 0 THEN coalesce(req_nodes, nullif(nodes, 0)) ELSE nodes END AS nodes,
       CASE WHEN start_time IS NULL AND elapsed_s = 0 THEN coalesce(req_mem_bytes, nullif(mem_bytes, 0)) ELSE mem_bytes END AS mem_bytes,
       CASE WHEN gpu_types IS NULL THEN coalesce(gpu_type, req_gpu_type)
            ELSE [coalesce(g.type, '?') || ':' || g.count FOR g IN gpu_types].array_to_string(',') END AS gpu_type,
       submit_time, start_time, end_time, wait_s, elapsed_s, time_limit_s, cpu_hours, gpu_hours, cpu_pct, mem_pct,
       CASE WHEN gpus > 0 THEN gpu_pct END AS gpu_pct, gpu_mem_pct
FROM runs
ORDER BY from_time DESC NULLS LAST, job_number DESC NULLS LAST, id
LIMIT $limit;
