-- How long jobs of each shape waited once they were eligible. Rows with any_type cover all types.
SELECT partition, qos, gpus, lower(gpu_type) AS gpu_type, grouping(lower(gpu_type)) = 1 AS any_type,
       count(*) AS jobs,
       round(median(greatest(epoch(start_time) - epoch(coalesce(eligible_time, submit_time)), 0)))::BIGINT AS median_s
FROM started_runs
WHERE submit_time IS NOT NULL AND coalesce(cluster = $cluster::VARCHAR, true)
GROUP BY GROUPING SETS ((partition, qos, gpus, lower(gpu_type)), (partition, qos, gpus))
HAVING count(*) >= $least_jobs;
