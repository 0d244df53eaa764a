SELECT passes_cutoff, used_gib, class, req_class, sum(jobs)::BIGINT AS jobs, sum(cpu_hours) AS cpu_hours, sum(gpu_hours) AS gpu_hours
FROM summed('efficiency_classes') GROUP BY ALL;
