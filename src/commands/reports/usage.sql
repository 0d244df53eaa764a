-- Jobs and hours within the window, by one key or two; the first row sums them all. usage_sums.c puts
-- in the keys, sums of query/rollups/usage.sql that have them, and what counts as a job of a key.
WITH sums AS (
    SELECT THE_USER AS "user", -- few enough, and this saves counting distinct users among all the runs
           FIRST_KEY::VARCHAR AS key, SECOND_KEY::VARCHAR AS second_key, sum(THE_JOBS::DOUBLE) AS jobs,
           sum(COLUMNS('^(parts_.*|jobs_.*|.*_s|joules)$')::DOUBLE) AS '\1'
    FROM THE_SUMS
    GROUP BY 1, 2, 3
)
SELECT key, second_key, coalesce(CASE WHEN grouping(key) = 1 THEN sum(jobs_in_total) ELSE sum(s.jobs) END, 0)::BIGINT AS jobs,
       CASE WHEN count("user") > 0 OR count(*) = 0 THEN count(DISTINCT "user") END AS users,
       CASE WHEN count(*) = 0 THEN 0
            WHEN sum(parts_with_cpus) > 0 OR sum(s.jobs_without_cpu_hours) = 0 THEN sum(cpu_s) / 3600 END AS cpu_hours,
       CASE WHEN count(*) = 0 THEN 0
            WHEN sum(parts_with_gpus) > 0 OR sum(parts_without_gpu_hours) = 0 THEN sum(gpu_s) / 3600 END AS gpu_hours,
       sum(joules) / 3.6e6 AS energy_kwh, coalesce(sum(s.jobs_without_energy), 0)::BIGINT AS jobs_without_energy,
       sum(cost_s) / 3600 AS cost, sum(unpriced_gpu_s) / 3600 AS unpriced_gpu_hours,
       coalesce(sum(s.jobs_without_cpu_hours), 0)::BIGINT AS jobs_without_cpu_hours,
       coalesce(sum(s.jobs_without_gpu_hours), 0)::BIGINT AS jobs_without_gpu_hours
FROM sums s
GROUP BY GROUPING SETS ((key, second_key), ())
ORDER BY grouping(key) DESC, CASE WHEN $first_is_period THEN key END,
         CASE WHEN NOT $cpu THEN sum(sum(gpu_s)) OVER (PARTITION BY grouping(key), key) END DESC NULLS LAST,
         sum(sum(cpu_s)) OVER (PARTITION BY grouping(key), key) DESC NULLS LAST,
         CASE WHEN $cpu THEN sum(sum(gpu_s)) OVER (PARTITION BY grouping(key), key) END DESC NULLS LAST, key,
         CASE WHEN $second_is_period THEN second_key END, CASE WHEN $cpu THEN cpu_hours END DESC NULLS LAST,
         gpu_hours DESC NULLS LAST, cpu_hours DESC NULLS LAST, second_key;
