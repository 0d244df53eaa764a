-- What changes in each hour, by type of GPU: the GPUs held, measured, used and waited for when the hour
-- ends, less those when it began (*_change), and the mean of that difference over the hour (*_within).
-- A running sum of these gives exact means without a row for every hour of every job. They are for the
-- time from $first_time to $last_time, while gpu_s and cost_s are for all of the window.
WITH nearby_runs AS (
    FROM passing_runs('window_source_runs') WHERE (gpus > 0 OR req_gpus > 0)
    AND least(submit_time, from_time) < selected('until') -- if until
    AND to_time >= selected('since') -- if since
), spans AS (
    SELECT THE_KEYS, CASE WHEN gpus > 0 THEN share_type ELSE req_gpu_type END AS gpu_type, submit_time, to_time,
           CASE WHEN start_time IS NULL AND NOT coalesce(elapsed_s > 0, false) THEN to_time ELSE from_time END AS wait_end,
           CASE WHEN to_time > from_time
                THEN coalesce(share_gpus * (counted_s * 1e6 / (epoch_us(to_time) - epoch_us(from_time))), 0) ELSE 0 END AS held,
           CASE WHEN submit_time < wait_end
                THEN coalesce(tasks, 1)::DOUBLE * CASE WHEN gpus > 0 THEN share_gpus ELSE req_gpus END ELSE 0 END AS waiting,
           gpu_pct, share_gpus * window_s AS gpu_s,
           cost_seconds(cpus * share_gpus / gpus, share_gpus, share_type, CASE WHEN false THEN gpu_types END,
                        energy_j * share_gpus / gpus * window_s / nullif(counted_s, 0), window_s,
                        greatest(from_time, selected('since')), least(to_time, selected('until'))) AS cost_s
    FROM (SELECT *, CASE WHEN gpus > 0 THEN seconds_between(from_time, to_time, counted_s, selected('since'), selected('until')) END AS window_s
          FROM by_gpu_type('nearby_runs'))
), changes AS (
    SELECT THE_KEYS, gpu_type, gpu_pct,
           epoch_us(greatest(least(CASE edge WHEN 0 THEN submit_time WHEN 1 THEN wait_end ELSE to_time END,
                                   $last_time), $first_time)) // 1000000 - $phase_s AS moment,
           CASE edge WHEN 0 THEN 0 WHEN 1 THEN held ELSE -held END AS held,
           CASE edge WHEN 0 THEN waiting WHEN 1 THEN -waiting ELSE 0 END AS waiting,
           CASE WHEN edge = 2 THEN gpu_s END AS gpu_s, CASE WHEN edge = 2 THEN cost_s END AS cost_s
    FROM spans, range(3) edges(edge)
), weighted AS (
    SELECT *, moment // 3600 AS hour, 1 - moment % 3600 / 3600 AS rest,
           CASE WHEN gpu_pct IS NULL THEN 0 ELSE held END AS measured, coalesce(held * gpu_pct / 100, 0) AS used
    FROM changes WHERE held <> 0 OR waiting <> 0
)
SELECT THE_KEYS, gpu_type, hour * 3600 + $phase_s AS time,
       sum(held) AS held_change, sum(held * rest) AS held_within,
       sum(measured) AS measured_change, sum(measured * rest) AS measured_within,
       sum(used) AS used_change, sum(used * rest) AS used_within,
       sum(waiting) AS waiting_change, sum(waiting * rest) AS waiting_within,
       sum(summable(gpu_s)) AS gpu_s, sum(cost_s) AS cost_s
FROM weighted GROUP BY ALL
