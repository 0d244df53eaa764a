-- What was used of what was held, by $by and worst first. Each mean is weighted by the hours of its
-- own resource, among the jobs for which it was measured.
WITH parts AS (
    SELECT *, gpu_hours * part AS gpu_h, cpu_hours * part AS cpu_h, gib(mem_bytes) * elapsed_s * part AS mem_weight,
           CASE $by WHEN 'user' THEN "user" WHEN 'account' THEN account ELSE type_name END AS key
    FROM priced_whole($rows)
    WHERE passes_cutoff
)
FROM (
    SELECT key, count(*) AS jobs, sum(gpu_h) AS gpu_hours, sum(cpu_h) AS cpu_hours, sum(cost_s * part) / 3600 AS cost,
           weighted_mean(gpu_mem_pct, gpu_h) AS gpu_mem_pct, weighted_mean(req_gpu_mem_pct, gpu_h) AS req_gpu_mem_pct,
           weighted_mean(gpu_pct, gpu_h) AS gpu_pct, weighted_mean(cpu_pct, cpu_h) AS cpu_pct,
           weighted_mean(mem_pct, mem_weight) AS mem_pct,
           weighted_mean(100 * (gpu_mem_pct IS NOT NULL)::INTEGER, gpu_h) AS measured_pct
    FROM parts GROUP BY key)
ORDER BY gpu_mem_pct NULLS LAST, gpu_pct NULLS LAST, cpu_pct NULLS LAST, gpu_hours DESC NULLS LAST, key;
