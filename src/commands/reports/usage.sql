-- Jobs and hours within the window, by one key or two; the first row sums them all. usage_sums.c puts
-- in the keys, and a chain of the macros of usage_parts.sql that ends in `parts`.
WITH THE_PARTS, sums AS (
    SELECT "user", -- few enough, and this saves counting distinct users among all the runs
           FIRST_KEY::VARCHAR AS key, SECOND_KEY::VARCHAR AS second_key,
           count(*) AS parts, count(*) FILTER (counts) AS jobs, count(*) FILTER (counts_in_total) AS jobs_in_total,
           sum(summable(cpus * part_of_job * part_s)) AS cpu_s,
           sum(summable(part_gpus * part_s)) AS gpu_s,
           bool_or(cpus IS NOT NULL AND part_s > 0) AS knows_cpus,
           bool_or(part_gpus IS NOT NULL AND part_s > 0) AS knows_gpus, count(CASE WHEN part_gpus = 0 THEN 0 ELSE part_gpus * part_s END) AS with_gpus,
           sum(summable(part_joules)) AS joules,
           count(*) FILTER (counts_in_total AND energy_j IS NULL AND part_s > 0) AS jobs_without_energy,
           sum(cost_seconds(cpus * part_of_job, part_gpus, part_type, part_types, part_joules, part_s, part_from, part_to)) AS cost_s,
           sum(CASE WHEN lacks_gpu_price(part_gpus, part_type, part_types, part_from, part_to) THEN summable(part_gpus * part_s) END) AS unpriced_gpu_s,
           count(*) FILTER (counts_in_total AND (cpus IS NULL OR part_s IS NULL) AND part_s IS DISTINCT FROM 0) AS jobs_without_cpu_hours,
           count(*) FILTER (counts_in_total AND (part_gpus IS NULL OR part_s IS NULL)) AS jobs_without_gpu_hours
    FROM (SELECT *, energy_j * part_of_job * coalesce(part_s / nullif(counted_s, 0), counts_in_total::INTEGER) AS part_joules FROM parts)
    GROUP BY 1, 2, 3
)
SELECT key, second_key, coalesce(CASE WHEN grouping(key) = 1 THEN sum(jobs_in_total) ELSE sum(s.jobs) END, 0) AS jobs,
       CASE WHEN count("user") > 0 OR count(*) = 0 THEN count(DISTINCT "user") END AS users,
       CASE WHEN count(*) = 0 THEN 0
            WHEN bool_or(knows_cpus) OR sum(s.jobs_without_cpu_hours) = 0 THEN sum(cpu_s) / 3600 END AS cpu_hours,
       CASE WHEN count(*) = 0 THEN 0
            WHEN bool_or(knows_gpus) OR sum(with_gpus) = sum(parts) THEN sum(gpu_s) / 3600 END AS gpu_hours,
       sum(joules) / 3.6e6 AS energy_kwh, coalesce(sum(s.jobs_without_energy), 0) AS jobs_without_energy,
       sum(cost_s) / 3600 AS cost, sum(unpriced_gpu_s) / 3600 AS unpriced_gpu_hours,
       coalesce(sum(s.jobs_without_cpu_hours), 0) AS jobs_without_cpu_hours,
       coalesce(sum(s.jobs_without_gpu_hours), 0) AS jobs_without_gpu_hours
FROM sums s
GROUP BY GROUPING SETS ((key, second_key), ())
ORDER BY grouping(key) DESC, CASE WHEN $first_is_period THEN key END,
         CASE WHEN NOT $cpu THEN sum(sum(gpu_s)) OVER (PARTITION BY grouping(key), key) END DESC NULLS LAST,
         sum(sum(cpu_s)) OVER (PARTITION BY grouping(key), key) DESC NULLS LAST,
         CASE WHEN $cpu THEN sum(sum(gpu_s)) OVER (PARTITION BY grouping(key), key) END DESC NULLS LAST, key,
         CASE WHEN $second_is_period THEN second_key END, CASE WHEN $cpu THEN cpu_hours END DESC NULLS LAST,
         gpu_hours DESC NULLS LAST, cpu_hours DESC NULLS LAST, second_key;
