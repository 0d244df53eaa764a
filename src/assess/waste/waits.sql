-- Everybody's waits for GPUs. A job waited for the type that it got, as a model may be asked for by a
-- shorter name than it is recorded under. One that was never eligible did not wait for GPUs, and nor
-- did one that started within a cycle.
FROM (SELECT cluster, "user", CASE WHEN start_time IS NULL THEN partition END AS partitions, start_time IS NOT NULL AS started,
             coalesce(CASE WHEN gpu_types IS NULL THEN gpu_type END, req_gpu_type, gpu_type) AS gpu_type,
             coalesce(eligible_time, CASE WHEN start_time IS NOT NULL THEN submit_time END) AS from_time,
             coalesce(start_time, end_time, seen_time) AS to_time
      FROM runs WHERE (gpus > 0 OR req_gpus > 0) AND "user" IS NOT NULL AND submit_time < $last_end)
WHERE epoch_us(to_time) - epoch_us(from_time) > $min_wait_s * 1000000
  AND to_time > selected('since') -- if since
