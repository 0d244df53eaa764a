-- What a site's rule gave, with the columns that it may have left out.
FROM site_rows WHERE id IS NOT NULL
UNION ALL BY NAME
SELECT NULL AS cluster, NULL AS start_time, NULL AS wasted_gpu_hours, NULL AS wasted_cpu_hours WHERE false
