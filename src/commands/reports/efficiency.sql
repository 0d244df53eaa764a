-- What was used of what was held, worst first. efficiency.c puts in the key, and sums that have it.
FROM (
    SELECT THE_KEY AS key, sum(jobs)::BIGINT AS jobs, sum(gpu_h) AS gpu_hours, sum(cpu_h) AS cpu_hours, sum(cost_s) / 3600 AS cost,
           sum(gpu_mem_sum) / nullif(sum(gpu_mem_weight), 0) AS gpu_mem_pct,
           sum(req_gpu_mem_sum) / nullif(sum(req_gpu_mem_weight), 0) AS req_gpu_mem_pct,
           sum(gpu_sum) / nullif(sum(gpu_weight), 0) AS gpu_pct, sum(cpu_sum) / nullif(sum(cpu_weight), 0) AS cpu_pct,
           sum(mem_sum) / nullif(sum(mem_weight), 0) AS mem_pct,
           100 * coalesce(sum(gpu_mem_weight), 0) / nullif(sum(gpu_h), 0) AS measured_pct
    FROM THE_SUMS GROUP BY key)
ORDER BY gpu_mem_pct NULLS LAST, gpu_pct NULLS LAST, cpu_pct NULLS LAST, gpu_hours DESC NULLS LAST, key;
