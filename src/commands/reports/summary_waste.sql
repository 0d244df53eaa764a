SELECT coalesce(sum(wasted_gpu_hours), 0) AS wasted_gpu_hours FROM flagged_runs;
