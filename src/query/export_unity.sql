-- The 29 columns of the Unity cluster's table Jobs, in its order, types and units. Its times are local.
CREATE MACRO local_time(moment) AS (moment AT TIME ZONE 'UTC')::TIMESTAMP::TIMESTAMP_NS;

CREATE VIEW exported AS
SELECT md5(concat_ws(' ', cluster, source_id, id, submit_time, start_time)) AS UUID,
       -- A scheduler whose ids are no numbers gets made-up ones, the same in every export.
       coalesce(TRY_CAST(regexp_extract(source_id, '^[0-9]+$') AS INTEGER), (md5_number_lower(coalesce(source_id, id)) % 2147483647)::INTEGER) AS JobID,
       TRY_CAST(array_task AS INTEGER) AS ArrayID,
       name AS JobName,
       coalesce(array_id, array_task) IS NOT NULL AS IsArray,
       CASE WHEN kind <> 'batch' THEN coalesce(application, nullif(kind, 'interactive'), 'shell') END AS Interactive,
       coalesce(preempted, state = 'PREEMPTED') AS Preempted,
       account AS Account,
       "user" AS "User",
       -- Its items keep their quotes, and a type of GPU that was asked for is one of them.
       nullif(['''' || item || '''' FOR item IN list_append(regexp_extract_all(constraints, '[^,&|()\[\]'' ]+'),
                                                            'gpu:' || req_gpu_type) IF item IS NOT NULL], []) AS "Constraints",
       qos AS QOS,
       state AS Status,
       CASE WHEN exit_signal > 0 THEN 'SIGNALED' WHEN exit_code > 0 THEN 'ERROR' WHEN exit_code = 0 THEN 'SUCCESS' END AS ExitCode,
       local_time(submit_time) AS SubmitTime,
       local_time(start_time) AS StartTime,
       local_time(end_time) AS EndTime,
       TRY_CAST(elapsed_s AS INTEGER) AS Elapsed,
       TRY_CAST(ceil(time_limit_s / 60) AS INTEGER) AS TimeLimit,
       partition AS "Partition",
       node_list AS Nodes,
       string_split(node_names(node_list), ',') AS NodeList,
       -- Wider than Unity's, where a job of 40,000 CPUs does not fit.
       TRY_CAST(cpus AS INTEGER) AS CPUs,
       TRY_CAST(mem_bytes / 1048576 / greatest(len(NodeList), 1) AS INTEGER) AS Memory,
       TRY_CAST(nullif(gpus, 0) AS SMALLINT) AS GPUs,
       -- With several types, one item for each GPU.
       CASE WHEN gpu_types IS NOT NULL THEN flatten([repeat([g.type], g.count) FOR g IN gpu_types])
            WHEN gpu_type IS NOT NULL THEN [gpu_type] END AS GPUType,
       CASE WHEN NOT gpu_touched THEN 0 ELSE whole_gpu_mem_used_bytes END::FLOAT AS GPUMemUsage,
       gpu_pct::FLOAT AS GPUComputeUsage,
       CASE WHEN mem_pct IS NOT NULL OR coalesce(mem_bytes, 0) = 0 THEN mem_used_bytes END::FLOAT AS CPUMemUsage,
       cpu_pct::FLOAT AS CPUComputeUsage
FROM jobs;
