-- The window's GPU hours of runs that have ended, by what measured their mean use. NULL is nothing.
SELECT CASE WHEN gpu_pct IS NOT NULL THEN coalesce(gpu_source, 'files') END AS source,
       sum(gpus::DOUBLE * window_s) / 3600 AS gpu_hours
FROM runs WHERE gpus > 0 AND window_s > 0 AND end_time IS NOT NULL
GROUP BY 1 ORDER BY 2 DESC, 1;
