-- Each reader's use and waste, in the order of the list. Someone who ran nothing wasted nothing;
-- someone whose jobs were not measured wasted an unknown amount.
WITH used AS (
    SELECT "user", count(*) FILTER (gpus > 0) AS gpu_runs, count(busy_cores) AS measured_cpu_runs,
           sum(gpus::DOUBLE * elapsed_s / 3600) FILTER (gpus > 0 AND gpu_touched IS NOT NULL) AS measured_gpu_hours,
           coalesce(sum(wasted_gpu_hours), 0) AS gpu_waste, coalesce(sum(wasted_cpu_hours), 0) AS cpu_waste
    FROM waste_runs r LEFT JOIN flagged_runs f ON f.run = r.rowid GROUP BY "user"
)
SELECT "user", CASE WHEN gpu_runs > 0 THEN measured_gpu_hours ELSE 0 END AS gpu_hours,
       CASE WHEN gpu_hours IS NOT NULL THEN coalesce(gpu_waste, 0) END AS wasted_gpu_hours,
       100 * gpu_waste / measured_gpu_hours AS wasted_pct,
       CASE WHEN measured_cpu_runs IS DISTINCT FROM 0 THEN coalesce(cpu_waste, 0) END AS wasted_cpu_hours
FROM (SELECT unnest($readers) AS "user", generate_subscripts($readers, 1) AS place) LEFT JOIN used USING ("user")
ORDER BY place;
