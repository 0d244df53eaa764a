-- The Unity layout as runs. table_file.c defines unity_jobs(), which has every column in one type,
-- and moment(), which turns a local time into UTC, taking the later reading if the earlier one
-- would come before a given time.
CREATE MACRO measured(figure) AS CASE WHEN figure >= 0 AND figure < 9e18 THEN figure END;

CREATE MACRO unity_runs(since) AS TABLE
    SELECT NULL::VARCHAR AS cluster, 'slurm' AS scheduler, JobID::VARCHAR AS id, JobID::VARCHAR AS source_id,
           JobID AS job_number, CASE WHEN IsArray OR ArrayID >= 0 THEN JobID END AS array_id,
           CASE WHEN ArrayID >= 0 THEN ArrayID END AS array_task, 1::BIGINT AS tasks,
           JobName AS name, "User" AS "user", Account AS account, Partition AS partition, QOS AS qos,
           CASE WHEN NOT has_interactive THEN NULL
                WHEN coalesce(Interactive, '') IN ('', 'non-interactive') THEN 'batch' ELSE 'interactive' END AS kind,
           nullif(nullif(Interactive, ''), 'non-interactive') AS application,
           nullif(replace(array_to_string(Constraints, ','), '''', ''), '') AS constraints,
           Status AS state, CASE WHEN ExitCode = 'SUCCESS' THEN 0::BIGINT END AS exit_code,
           NULL::BIGINT AS exit_signal, Preempted AS preempted,
           moment(SubmitTime, NULL) AS submit_time, NULL::TIMESTAMP AS eligible_time,
           moment(StartTime, moment(SubmitTime, NULL)) AS start_time,
           moment(EndTime, moment(StartTime, moment(SubmitTime, NULL)) + to_seconds(coalesce(Elapsed, 0))) AS end_time,
           Elapsed AS elapsed_s, TimeLimit * 60 AS time_limit_s,
           NULL::BIGINT AS req_nodes, NULL::BIGINT AS req_cpus,
           nullif(Memory, 0) * 1048576 * greatest(len(NodeList), 1) AS req_mem_bytes,
           NULL::BIGINT AS req_gpus, NULL::VARCHAR AS req_gpu_type, NULL::BIGINT AS req_gpu_mem_bytes,
           len(NodeList) AS nodes, coalesce(Nodes, array_to_string(NodeList, ',')) AS node_list, CPUs AS cpus,
           nullif(Memory, 0) * 1048576 * greatest(len(NodeList), 1) AS mem_bytes,
           GPUs AS gpus, first_gpu_type AS gpu_type, mixed_gpu_types AS gpu_types,
           NULL::BIGINT AS mig_slices, NULL::BIGINT AS gpu_mem_bytes,
           measured(CPUComputeUsage) / 100 * CPUs * Elapsed AS cpu_time_s,
           CASE WHEN measured(CPUComputeUsage) IS NOT NULL THEN 'unity' END AS cpu_source,
           measured(CPUMemUsage)::BIGINT AS mem_used_bytes,
           CASE WHEN measured(CPUMemUsage) IS NOT NULL THEN false END AS mem_estimated,
           CASE WHEN measured(CPUMemUsage) IS NOT NULL THEN 'unity' END AS mem_source,
           CASE WHEN GPUs > 0 THEN measured(GPUComputeUsage) END AS gpu_util_pct, NULL::DOUBLE AS gpu_peak_pct,
           CASE WHEN GPUs > 0 THEN measured(GPUMemUsage)::BIGINT END AS gpu_mem_used_bytes,
           CASE WHEN GPUs > 0 AND coalesce(measured(GPUMemUsage), measured(GPUComputeUsage)) IS NOT NULL
                THEN 'unity' END AS gpu_source,
           NULL::DOUBLE AS energy_j,
           NULL::STRUCT(node VARCHAR, cpus BIGINT, cpu_time_s DOUBLE, mem_bytes BIGINT, mem_used_bytes BIGINT)[] AS node_use,
           NULL::STRUCT(node VARCHAR, gpu VARCHAR, util_pct DOUBLE, mem_bytes BIGINT, mem_used_bytes BIGINT)[] AS gpu_use,
           NULL::STRUCT(step VARCHAR, name VARCHAR, state VARCHAR, exit_code BIGINT, elapsed_s BIGINT, tasks BIGINT,
                        cpu_time_s DOUBLE, mem_used_bytes BIGINT)[] AS steps
    FROM unity_jobs()
    -- On the column as it is stored, so that old row groups are skipped. A day covers any zone.
    WHERE since IS NULL OR stored_end IS NULL OR stored_end >= since::TIMESTAMP - INTERVAL 1 DAY;

CREATE MACRO source_runs() AS TABLE FROM unity_runs(NULL::TIMESTAMP);
CREATE MACRO window_source_runs() AS TABLE FROM unity_runs(struct_extract(getvariable('selection'), 'since'));
