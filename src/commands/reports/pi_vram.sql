SELECT CASE WHEN $aggregate THEN '(all)' ELSE "user" END AS "user",
       quantile_cont(used_gib, 0.25) AS used_p25_gib, median(used_gib) AS used_median_gib,
       quantile_cont(used_gib, 0.75) AS used_p75_gib, quantile_cont(requested_gib, 0.25) AS req_p25_gib,
       median(requested_gib) AS req_median_gib, quantile_cont(requested_gib, 0.75) AS req_p75_gib
FROM group_runs WHERE passes_cutoff AND gpus > 0
GROUP BY 1 ORDER BY sum(gpu_hours) DESC, 1;
