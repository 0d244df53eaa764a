-- The group's runs beside what the rules of waste found in them. Waste is unknown only where no use was measured.
CREATE TEMP VIEW group_waste AS
SELECT passes_cutoff, "user", start_time, cpu_hours, gpus, gpu_hours, wait_h, untouched_gpu_hours,
       CASE WHEN gpus > 0 THEN 0 * untouched_gpu_hours END AS wasted_gpu_hours
FROM group_runs
UNION ALL BY NAME
SELECT false AS passes_cutoff, "user", start_time, wasted_gpu_hours
FROM flagged_runs WHERE wasted_gpu_hours > 0;

SELECT sum(w.wasted_gpu_hours) AS wasted_gpu_hours, 100 * sum(w.wasted_gpu_hours) / sum(gpu_hours) AS wasted_pct FROM group_waste w;
