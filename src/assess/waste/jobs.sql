-- The flagged jobs, once for each rule that flags them; the latest first.
SELECT f.*, id, name, "user", account, scheduler, state, start_time, elapsed_s, gpus, gpus AS usual_gpus, gpu_type,
       CASE WHEN interactive THEN 'interactive' WHEN NOT interactive THEN 'batch' END AS kind,
       gpus::DOUBLE * elapsed_s / 3600 AS gpu_hours,
       CASE WHEN wasted_gpu_hours = 0 THEN 0 ELSE wasted_gpu_hours * c.share END AS contended_gpu_hours,
       smaller_gpu(r.cluster, f.needed, r.gpu_mem_gib / r.gpus) AS smaller_gpu
FROM flagged f JOIN waste_runs r ON r.rowid = f.run LEFT JOIN contention c ON c.run = f.run
WHERE $latest IS NULL
   OR f.run IN (SELECT run FROM flagged_runs JOIN waste_runs w ON w.rowid = run
                QUALIFY row_number() OVER (PARTITION BY "user" ORDER BY start_time DESC NULLS LAST, id DESC) <= $latest)
ORDER BY "user", start_time DESC NULLS LAST, id DESC, f.run, rule;
