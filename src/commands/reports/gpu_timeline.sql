-- What changes in each hour, by type of GPU.
SELECT gpu_type, time, sum(COLUMNS('(.*_change|.*_within)')) AS '\1', coalesce(sum(gpu_s), 0) / 3600 AS gpu_hours,
       sum(cost_s) / 3600 AS cost
FROM summed('gpu_changes') GROUP BY gpu_type, time ORDER BY time;
