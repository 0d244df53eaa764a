SELECT CASE WHEN $aggregate THEN '(all)' ELSE "user" END AS "user", count(*) AS jobs,
       sum(r.gpu_hours) AS gpu_hours, sum(r.wasted_gpu_hours) AS wasted_gpu_hours,
       100 * sum(r.wasted_gpu_hours) / sum(r.gpu_hours) AS wasted_pct, avg(wait_h) AS mean_wait_h,
       100 * sum(CASE WHEN r.wasted_gpu_hours IS NULL THEN r.gpu_hours ELSE 0 END) / sum(r.gpu_hours) AS unmeasured_pct
FROM group_runs r WHERE passes_cutoff AND gpus > 0
GROUP BY 1 ORDER BY gpu_hours DESC, 1;
