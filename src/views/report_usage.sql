-- Jobs and hours within the window, by $by; the row with is_total sums them all.
WITH months AS (
    -- Local calendar months, as spans of UTC.
    SELECT strftime(first_day, '%Y-%m') AS month,
           first_day::TIMESTAMPTZ AT TIME ZONE 'UTC' AS month_start,
           (first_day + INTERVAL 1 MONTH)::TIMESTAMPTZ AT TIME ZONE 'UTC' AS month_end
    FROM (SELECT unnest(generate_series(date_trunc('month', min(from_time) - INTERVAL 1 DAY)::TIMESTAMP,
                                        max(to_time) + INTERVAL 1 DAY, INTERVAL 1 MONTH)) AS first_day
          FROM runs WHERE $by = 'month')
), parts AS (
    SELECT CASE $by WHEN 'user' THEN "user" WHEN 'account' THEN account
                    WHEN 'partition' THEN partition WHEN 'qos' THEN qos END AS key,
           is_last AS counts, is_last AS counts_in_total, "user", cpus::DOUBLE AS cpus, window_s,
           CASE WHEN selected('gpu_types') IS NULL OR gpu_types IS NULL THEN gpus
                ELSE list_sum([g.count FOR g IN gpu_types IF passes('gpu_types', lower(g.type))])::BIGINT END AS gpus
    FROM counted_runs WHERE $by NOT IN ('gpu-type', 'month')
    UNION ALL
    -- A job with several types counts under each, with that share of its CPUs.
    SELECT CASE WHEN gpus = 0 THEN '(no GPU)' ELSE g.type END, is_last, is_last AND place = 1, "user",
           cpus * coalesce(g.count / nullif(gpus, 0), 1), window_s, g.count
    FROM (SELECT *, unnest(shares) AS g, generate_subscripts(shares, 1) AS place
          FROM (SELECT is_last, "user", cpus, gpus, window_s,
                       [g FOR g IN coalesce(gpu_types, [{type: gpu_type, count: gpus}])
                          IF passes('gpu_types', lower(g.type))] AS shares
                FROM counted_runs WHERE $by = 'gpu-type'))
    UNION ALL
    -- A job counts in each month that it ran in, with the hours that fell into it.
    SELECT month, is_last, is_last AND coalesce(month_start <= first_time, true), "user", cpus,
           seconds_between(from_time, to_time, elapsed_s, greatest(month_start, selected('since')),
                           least(month_end, selected('until'))), gpus
    FROM (SELECT *, greatest(from_time, selected('since')) AS first_time,
                 greatest(least(to_time, selected('until')) - INTERVAL 1 MICROSECOND, from_time) AS last_time
          FROM counted_runs WHERE $by = 'month')
    LEFT JOIN months ON month_start <= last_time AND month_end > first_time
)
SELECT key, grouping(key) = 1 AS is_total,
       CASE WHEN grouping(key) = 1 THEN count(*) FILTER (counts_in_total) ELSE count(*) FILTER (counts) END AS jobs,
       CASE WHEN count("user") > 0 OR count(*) = 0 THEN count(DISTINCT "user") END AS users,
       CASE WHEN count(*) = 0 THEN 0 ELSE fsum(cpus * window_s) / 3600 END AS cpu_hours,
       CASE WHEN count(*) = 0 THEN 0
            WHEN count(gpus) FILTER (window_s > 0) > 0 OR count(gpus) = count(*) THEN fsum(gpus * window_s) / 3600
       END AS gpu_hours,
       count(*) FILTER (counts_in_total AND (gpus IS NULL OR window_s IS NULL)) AS jobs_without_gpu_hours
FROM parts
GROUP BY ROLLUP (key)
ORDER BY is_total DESC, CASE WHEN $by = 'month' THEN key END, gpu_hours DESC NULLS LAST, cpu_hours DESC NULLS LAST, key;
