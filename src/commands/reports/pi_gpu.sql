-- Waste counts in every job, as in `muster waste`; the other figures only in those that pass the cutoff.
SELECT CASE WHEN $aggregate THEN '(all)' ELSE "user" END AS "user", count(*) FILTER (passes_cutoff) AS jobs,
       coalesce(sum(r.gpu_hours) FILTER (passes_cutoff), 0) AS gpu_hours, sum(r.wasted_gpu_hours) AS wasted_gpu_hours,
       100 * sum(r.wasted_gpu_hours) / sum(r.gpu_hours) AS wasted_pct, avg(wait_h) FILTER (passes_cutoff) AS mean_wait_h,
       100 * sum(r.gpu_hours * (r.untouched_gpu_hours IS NULL)::INTEGER) FILTER (passes_cutoff)
           / sum(r.gpu_hours) FILTER (passes_cutoff) AS unmeasured_pct,
       sum(r.untouched_gpu_hours) FILTER (passes_cutoff) AS untouched_gpu_hours
FROM group_waste r WHERE gpus > 0 OR r.wasted_gpu_hours > 0
GROUP BY 1 HAVING jobs > 0 OR sum(r.wasted_gpu_hours) > 0 ORDER BY gpu_hours DESC, 1;
