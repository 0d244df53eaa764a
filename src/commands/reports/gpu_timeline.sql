-- What changes in each hour, by type of GPU: the GPUs held, measured, used and waited for when the hour
-- ends, less those when it began (*_change), and the mean of that difference over the hour (*_within).
-- A running sum of these gives exact means without a row for every hour of every job.
WITH horizon AS (
    -- A pending job waits for as long as the history goes on, which may be less than until now.
    SELECT max(to_time) AS last_known FROM derived_runs('window_source_runs') WHERE true
    AND from_time < selected('until') -- if until
    AND to_time >= selected('since') -- if since
), nearby_runs AS (
    FROM (FROM passing_runs('window_source_runs') WHERE state IS DISTINCT FROM 'PENDING'
          UNION ALL
          SELECT * REPLACE (CASE WHEN start_time IS NULL THEN greatest(to_time, (FROM horizon)) ELSE to_time END AS to_time)
          FROM filtered_runs WHERE state = 'PENDING')
    WHERE (gpus > 0 OR req_gpus > 0)
    AND least(submit_time, from_time) < selected('until') -- if until
    AND to_time >= selected('since') -- if since
), spans AS (
    SELECT CASE WHEN gpus > 0 THEN share_type ELSE req_gpu_type END AS gpu_type, submit_time, to_time,
           CASE WHEN start_time IS NULL AND NOT coalesce(elapsed_s > 0, false) THEN to_time ELSE from_time END AS wait_end,
           CASE WHEN to_time > from_time
                THEN coalesce(share_gpus * (elapsed_s * 1e6 / (epoch_us(to_time) - epoch_us(from_time))), 0) ELSE 0 END AS held,
           CASE WHEN submit_time < wait_end
                THEN coalesce(tasks, 1)::DOUBLE * CASE WHEN gpus > 0 THEN share_gpus ELSE req_gpus END ELSE 0 END AS waiting,
           gpu_pct
    FROM by_gpu_type('nearby_runs')
), changes AS (
    SELECT gpu_type, gpu_pct,
           epoch_us(greatest(least(CASE edge WHEN 0 THEN submit_time WHEN 1 THEN wait_end ELSE to_time END,
                                   selected('until')), selected('since'))) // 1000000 - $phase_s AS moment,
           CASE edge WHEN 0 THEN 0 WHEN 1 THEN held ELSE -held END AS held,
           CASE edge WHEN 0 THEN waiting WHEN 1 THEN -waiting ELSE 0 END AS waiting
    FROM spans, range(3) edges(edge)
), weighted AS (
    SELECT *, moment // 3600 AS hour, 1 - moment % 3600 / 3600 AS rest,
           CASE WHEN gpu_pct IS NULL THEN 0 ELSE held END AS measured, coalesce(held * gpu_pct / 100, 0) AS used
    FROM changes WHERE held <> 0 OR waiting <> 0
)
SELECT gpu_type, hour * 3600 + $phase_s AS time,
       sum(held) AS held_change, sum(held * rest) AS held_within,
       sum(measured) AS measured_change, sum(measured * rest) AS measured_within,
       sum(used) AS used_change, sum(used * rest) AS used_within,
       sum(waiting) AS waiting_change, sum(waiting * rest) AS waiting_within,
       min(moment) + $phase_s AS first_time, max(moment) + $phase_s AS last_time
FROM weighted GROUP BY gpu_type, hour ORDER BY hour;
