-- Of equally poor jobs, the one with the most hours comes first.
SELECT id AS key, "user", account, gpu_hours, cpu_hours, gpu_mem_pct, req_gpu_mem_pct,
       CASE WHEN gpus > 0 THEN r.gpu_pct END AS gpu_pct, cpu_pct, mem_pct, cost_s / 3600 AS cost
FROM priced_whole('cutoff_runs') r WHERE passes_cutoff
ORDER BY gpu_mem_pct NULLS LAST, gpu_pct NULLS LAST, gpu_hours DESC NULLS LAST, cpu_pct NULLS LAST, key
LIMIT $limit;
