INSERT INTO replayed_mails SELECT unnest($mailed), $time, unnest($rules);

INSERT INTO replayed_runs
SELECT "user", job, start_time, wasted_gpu_hours,
       CASE WHEN wasted_gpu_hours = 0 THEN 0 ELSE wasted_gpu_hours * c.share END, wasted_cpu_hours
FROM flagged_runs f JOIN waste_runs r ON r.rowid = f.run LEFT JOIN contention c ON c.run = f.run
WHERE list_contains($mailed, "user");
