-- Finds the jobs that a site's rule named. Ids come round again, so all that it gave must agree.
SELECT j.run, max(s.wasted_gpu_hours::DOUBLE) AS wasted_gpu_hours, max(s.wasted_cpu_hours::DOUBLE) AS wasted_cpu_hours,
       NULL AS wasted_gib_hours
FROM (FROM site_rows UNION ALL BY NAME
      SELECT NULL AS cluster, NULL AS start_time, NULL AS wasted_gpu_hours, NULL AS wasted_cpu_hours WHERE false) s
JOIN judged_runs j ON j.id = s.id::VARCHAR AND j."user" = s."user"
WHERE coalesce(s.cluster::VARCHAR = j.cluster, true) AND coalesce(s.start_time::TIMESTAMP = j.start_time, true)
GROUP BY j.run
