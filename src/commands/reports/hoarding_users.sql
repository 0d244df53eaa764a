SELECT "user", count(*) AS jobs, sum(s.gpu_hours) AS gpu_hours, sum(s.blocked_gpu_hours) AS blocked_gpu_hours,
       weighted_mean(s.gpu_share_pct, hours) AS gpu_share_pct, weighted_mean(s.cpu_share_pct, hours) AS cpu_share_pct,
       weighted_mean(s.mem_share_pct, hours) AS mem_share_pct, weighted_mean(s.excess_pct, hours) AS excess_pct, sum(s.cost) AS cost
FROM shares s WHERE passes_cutoff AND s.excess_pct > 0
GROUP BY "user" ORDER BY blocked_gpu_hours DESC, "user";
