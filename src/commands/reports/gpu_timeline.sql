-- What changes in each hour, by type of GPU; several rows may be of the same.
SELECT gpu_type, time, COLUMNS('_change$|_within$'), coalesce(gpu_s, 0) AS gpu_s, cost_s FROM summed('gpu_changes');
