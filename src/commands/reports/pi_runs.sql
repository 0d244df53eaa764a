-- The group's runs, read once for all of the report's tables, and what they add up to.
CREATE TEMP TABLE group_runs AS
    SELECT passes_cutoff, account, "user", start_time, cpus, gpus, cpu_hours, gpu_hours,
           CASE WHEN wait_s >= 0 THEN wait_s / 3600 END AS wait_h,
           CASE WHEN $vram THEN gib(whole_gpu_mem_used_bytes) END AS used_gib,
       CASE WHEN $vram THEN gib(req_gpu_mem_bytes) * gpus END AS requested_gib,
           -- The Unity script goes by GPU memory alone.
           gpu_hours * (coalesce(gpu_source = 'unity' AND gpu_mem_used_bytes = 0, false) OR NOT gpu_touched)::INTEGER AS untouched_gpu_hours
    FROM cutoff_runs;

SELECT passes_cutoff, account, count(*) AS jobs, sum(cpu_hours) AS cpu_hours, sum(gpu_hours) AS gpu_hours,
       sum(CASE WHEN gpus > 0 THEN untouched_gpu_hours END) AS untouched_gpu_hours,
       sum(CASE WHEN untouched_gpu_hours IS NOT NULL THEN gpu_hours END) AS measured_gpu_hours
FROM group_runs GROUP BY passes_cutoff, account;
