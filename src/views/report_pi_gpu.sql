SELECT CASE WHEN $aggregate THEN '(all)' ELSE "user" END AS "user", count(*) AS jobs,
       sum(r.gpu_hours) AS gpu_hours, sum(r.wasted_gpu_hours) AS wasted_gpu_hours,
       100 * sum(r.wasted_gpu_hours) / sum(r.gpu_hours) AS wasted_pct, avg(wait_h) AS mean_wait_h,
       quantile_cont(used_gib, 0.25) AS used_p25_gib, median(used_gib) AS used_median_gib, -- if vram
       quantile_cont(used_gib, 0.75) AS used_p75_gib, quantile_cont(requested_gib, 0.25) AS req_p25_gib, -- if vram
       median(requested_gib) AS req_median_gib, quantile_cont(requested_gib, 0.75) AS req_p75_gib, -- if vram
       100 * sum(CASE WHEN r.wasted_gpu_hours IS NULL THEN r.gpu_hours ELSE 0 END) / sum(r.gpu_hours) AS unmeasured_pct
FROM group_runs r WHERE is_kept AND gpus > 0
GROUP BY 1 ORDER BY gpu_hours DESC, 1;
