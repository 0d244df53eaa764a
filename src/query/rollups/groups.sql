SELECT THE_KEYS, passes_cutoff, count(*) AS jobs, sum(cpus::DOUBLE * elapsed_s) AS cpu_s,
       sum(gpus::DOUBLE * elapsed_s) AS gpu_s, sum(cost_s) AS cost_s
FROM priced_whole('cutoff_runs') GROUP BY ALL
