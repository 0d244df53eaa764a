-- Everybody's waits for each kind of GPU, in the order in which they began. A job that named no
-- type waited for the one it got; if it never got one, for all that its partitions have. A job
-- that was never eligible did not wait for GPUs, and nor did one that started within a cycle.
WITH waited AS (
    SELECT cluster, "user", partition, coalesce(req_gpu_type, gpu_type) AS gpu_type, start_time IS NOT NULL AS started,
           coalesce(eligible_time, CASE WHEN start_time IS NOT NULL THEN submit_time END) AS from_time,
           coalesce(start_time, end_time, seen_time) AS to_time,
           -- A model may be asked for by a shorter name than it is recorded under.
           CASE WHEN gpu_types IS NULL THEN gpu_type END AS got_type
    FROM runs WHERE (gpus > 0 OR req_gpus > 0) AND "user" IS NOT NULL AND submit_time < $last_end
), long_enough AS NOT MATERIALIZED (
    FROM waited WHERE to_time - from_time > to_seconds($min_wait_s)
    AND to_time > selected('since') -- if since
)
SELECT concat(cluster, '/', lower(gpu_type)) AS kind, "user", from_time, to_time
FROM (SELECT cluster, "user", from_time, to_time, coalesce(got_type, gpu_type) AS gpu_type
      FROM long_enough WHERE started OR gpu_type IS NOT NULL
      UNION ALL
      SELECT DISTINCT w.cluster, "user", from_time, to_time, h.gpu_type
      FROM long_enough w JOIN hardware h ON h.cluster IS NOT DISTINCT FROM w.cluster AND h.node_gpus > 0
      WHERE NOT started AND w.gpu_type IS NULL AND coalesce(list_contains(string_split(w.partition, ','), h.partition), true))
ORDER BY from_time
