-- Hours by whole GiB of used GPU memory, and by the class (0 to 3) of its share of the allocated and
-- of the requested memory.
SELECT THE_KEYS, passes_cutoff, CASE WHEN gpus > 0 THEN ceil(gib(whole_gpu_mem_used_bytes)) END AS used_gib,
       efficiency_class(gpu_mem_pct) AS class, efficiency_class(req_gpu_mem_pct) AS req_class,
       count(*) AS jobs, sum(cpu_hours) AS cpu_hours, sum(gpu_hours) AS gpu_hours
FROM cutoff_runs GROUP BY ALL
