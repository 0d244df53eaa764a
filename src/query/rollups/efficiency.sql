-- What was used of what was held. Each share is weighted by the hours of its own resource, among the
-- jobs for which it was measured.
SELECT THE_KEYS, count(*) AS jobs, sum(gpu_h) AS gpu_h, sum(cpu_h) AS cpu_h, sum(cost_s * part) AS cost_s,
       sum(gpu_mem_pct * gpu_h) AS gpu_mem_sum, weight_of(gpu_mem_pct, gpu_h) AS gpu_mem_weight,
       sum(req_gpu_mem_pct * gpu_h) AS req_gpu_mem_sum, weight_of(req_gpu_mem_pct, gpu_h) AS req_gpu_mem_weight,
       sum(gpu_pct * gpu_h) AS gpu_sum, weight_of(gpu_pct, gpu_h) AS gpu_weight,
       sum(cpu_pct * cpu_h) AS cpu_sum, weight_of(cpu_pct, cpu_h) AS cpu_weight,
       sum(mem_pct * mem_gib_s) AS mem_sum, weight_of(mem_pct, mem_gib_s) AS mem_weight
FROM (SELECT *, gpu_hours * part AS gpu_h, cpu_hours * part AS cpu_h, gib(mem_bytes) * elapsed_s * part AS mem_gib_s
      FROM priced_whole('THE_ROWS') WHERE passes_cutoff)
GROUP BY ALL
