-- How many of the judged runs have each kind of data that a rule may need.
SELECT count(*) AS runs,
       count(gpu_touched) FILTER (gpus > 0) AS gpu_use,
       count(gpu_mem_used_gib) FILTER (gpus > 0) AS gpu_memory,
       count(gpu_mem_gib) FILTER (gpus > 0) AS gpu_size,
       count(gpu_pct) FILTER (gpus > 0) AS gpu_utilization,
       count(*) FILTER (len(each_gpu_pct) > 1) AS each_gpu,
       count(*) FILTER (len(each_node_busy_cores) > 1) AS each_node,
       count(busy_cores) AS cpu_time,
       count(mem_used_gib + mem_gib) AS memory,
       count(time_limit_s) AS time_limit,
       count(interactive) AS job_kind,
       count(*) FILTER (busy_cores IS NOT NULL OR (gpus > 0 AND gpu_touched IS NOT NULL)) AS any_use,
       count(nodes + gpus) AS allocation,
       count(*) FILTER (gpus > 1 OR gpus IS NULL) AS multi_gpu_runs,
       count(*) FILTER (nodes > 1 OR nodes IS NULL) AS multi_node_runs,
       count(*) FILTER (gpus IS DISTINCT FROM 0) AS gpu_runs,
       100 * coalesce(sum(gpus::DOUBLE * elapsed_s) FILTER (gpu_touched IS NOT NULL), 0)
           / nullif(sum(gpus::DOUBLE * elapsed_s), 0) AS measured_gpu_pct,
       100 * coalesce(sum(cpus::DOUBLE * elapsed_s) FILTER (busy_cores IS NOT NULL), 0)
           / nullif(sum(cpus::DOUBLE * elapsed_s), 0) AS measured_cpu_pct
FROM waste_runs;
