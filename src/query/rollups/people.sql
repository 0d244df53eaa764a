-- When each person's first job came, and when the first began that used a GPU.
SELECT THE_KEYS, min(coalesce(submit_time, start_time)) AS first_time,
       min(coalesce(start_time, TIMESTAMP '-infinity')) FILTER (gpu_touched) AS first_gpu_use
FROM filtered_runs GROUP BY ALL
