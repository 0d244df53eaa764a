-- The flagged jobs, once for each rule that flags them; the latest first.
SELECT f.*, id, name, "user", account, scheduler, state, start_time, elapsed_s, gpus,  gpu_type,
       needed_mem_gib, needed_cores, needed_gpus, needed_gpus AS usual_gpus, needed_time_s,
       CASE WHEN interactive THEN 'interactive' WHEN NOT interactive THEN 'batch' END AS kind,
       gpus::DOUBLE * elapsed_s / 3600 AS gpu_hours,
       CASE WHEN wasted_gpu_hours = 0 THEN 0 ELSE wasted_gpu_hours * c.share END AS contended_gpu_hours,
       smaller_gpu(r.cluster, r.needed_gpu_gib, r.gpu_mem_gib / r.gpus) AS smaller_gpu
FROM flagged f JOIN waste_runs r ON r.rowid = f.run LEFT JOIN contention c ON c.run = f.run
QUALIFY $latest IS NULL
     OR row_number() OVER (PARTITION BY "user", f.rule ORDER BY start_time DESC NULLS LAST, id DESC) <= $latest
ORDER BY "user", start_time DESC NULLS LAST, id DESC, f.run, rule;
