-- The Unity layout as runs. unity.c defines unity_jobs(), which has every column in one type,
-- and moment(), which turns a local time into UTC, taking the later reading if the earlier one
-- would come before a given time.
CREATE MACRO measured(figure) AS CASE WHEN figure >= 0 AND figure < 9e18 THEN figure END;

CREATE MACRO unity_runs(since) AS TABLE
    SELECT scheduler, JobID::VARCHAR AS id, JobID::VARCHAR AS source_id,
           JobID AS job_number, CASE WHEN IsArray OR ArrayID >= 0 THEN JobID END AS array_id,
           CASE WHEN ArrayID >= 0 THEN ArrayID END AS array_task, 1::BIGINT AS tasks,
           JobName AS name, "User" AS "user", Account AS account, Partition AS partition, QOS AS qos,
           CASE WHEN NOT has_interactive THEN NULL
                WHEN coalesce(Interactive, '') IN ('', 'non-interactive') THEN 'batch' ELSE 'interactive' END AS kind,
           nullif(nullif(Interactive, ''), 'non-interactive') AS application,
           nullif(replace(array_to_string(Constraints, ','), '''', ''), '') AS constraints,
           Status AS state, CASE WHEN ExitCode = 'SUCCESS' THEN 0::BIGINT END AS exit_code,
           Preempted AS preempted,
           moment(SubmitTime, NULL) AS submit_time,
           moment(StartTime, moment(SubmitTime, NULL)) AS start_time,
           moment(EndTime, moment(StartTime, moment(SubmitTime, NULL)) + to_seconds(least(coalesce(Elapsed, 0), 1e10))) AS end_time,
           coalesce(Elapsed, CASE WHEN end_time >= start_time THEN epoch(end_time - start_time)::BIGINT END) AS elapsed_s,
           TRY(TimeLimit * 60) AS time_limit_s,
           TRY(nullif(Memory, 0) * 1048576 * greatest(len(NodeList), 1)) AS req_mem_bytes,
           len(NodeList) AS nodes, coalesce(Nodes, nullif(array_to_string(NodeList, ','), '')) AS node_list, CPUs AS cpus,
           TRY(nullif(Memory, 0) * 1048576 * greatest(len(NodeList), 1)) AS mem_bytes,
           GPUs AS gpus, first_gpu_type AS gpu_type, mixed_gpu_types AS gpu_types,
           measured(CPUComputeUsage) / 100 * CPUs * elapsed_s AS cpu_time_s,
           CASE WHEN measured(CPUComputeUsage) IS NOT NULL THEN 'unity' END AS cpu_source,
           measured(CPUMemUsage)::BIGINT AS mem_used_bytes,
           CASE WHEN measured(CPUMemUsage) IS NOT NULL THEN false END AS mem_estimated,
           CASE WHEN measured(CPUMemUsage) IS NOT NULL THEN 'unity' END AS mem_source,
           CASE WHEN GPUs > 0 THEN measured(GPUComputeUsage) END AS gpu_util_pct,
           CASE WHEN GPUs > 0 THEN measured(GPUMemUsage)::BIGINT END AS gpu_mem_used_bytes,
           CASE WHEN GPUs > 0 AND coalesce(measured(GPUMemUsage), measured(GPUComputeUsage)) IS NOT NULL
                THEN 'unity' END AS gpu_source
    FROM unity_jobs()
    -- On the column as it is stored, so that old row groups are skipped. A day covers any zone.
    WHERE since IS NULL OR stored_end IS NULL OR stored_end >= since::TIMESTAMP - INTERVAL 1 DAY;
