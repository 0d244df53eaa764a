-- What was used of what was held, by $by and worst first. Each mean is weighted by the hours of its
-- own resource, among the jobs for which it was measured.
WITH parts AS (
    SELECT *, gpu_hours AS gpu_h, cpu_hours AS cpu_h, gib(mem_bytes) * elapsed_s AS mem_weight, -- if by=user,account
           "user" AS key -- if by=user
           account AS key -- if by=account
    FROM cutoff_runs -- if by=user,account
    -- A job with several types counts under each, with that share of its CPUs and memory.
    SELECT *, coalesce(share_gpus / nullif(gpus, 0), 1) AS part, gpu_hours * part AS gpu_h, cpu_hours * part AS cpu_h, -- if by=gpu-type
           gib(mem_bytes) * elapsed_s * part AS mem_weight, CASE WHEN gpus = 0 THEN '(no GPU)' ELSE share_type END AS key -- if by=gpu-type
    FROM by_gpu_type('cutoff_runs') -- if by=gpu-type
    WHERE passes_cutoff
)
FROM (
    SELECT key, count(*) AS jobs, sum(gpu_h) AS gpu_hours, sum(cpu_h) AS cpu_hours,
           weighted_mean(gpu_mem_pct, gpu_h) AS gpu_mem_pct, weighted_mean(req_gpu_mem_pct, gpu_h) AS req_gpu_mem_pct,
           weighted_mean(gpu_pct, gpu_h) AS gpu_pct, weighted_mean(cpu_pct, cpu_h) AS cpu_pct,
           weighted_mean(mem_pct, mem_weight) AS mem_pct,
           weighted_mean(100 * (gpu_mem_pct IS NOT NULL)::INTEGER, gpu_h) AS measured_pct
    FROM parts GROUP BY key)
ORDER BY gpu_mem_pct NULLS LAST, gpu_pct NULLS LAST, cpu_pct NULLS LAST, gpu_hours DESC NULLS LAST, key;
