FROM shares WHERE passes_cutoff AND excess_pct > 0
ORDER BY blocked_gpu_hours DESC, id
LIMIT $limit;
