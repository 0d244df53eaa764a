-- Jobs and hours within the window, by $by, from the macro $rows of usage_parts.sql; the first row sums them all.
SET VARIABLE priced_types = $priced_types;
SET VARIABLE gpu_prices = $gpu_prices::DOUBLE[];
SET VARIABLE gpu_price = $gpu_price;

WITH sums AS (
    SELECT "user", -- few enough, and this saves counting distinct users among all the runs
           CASE $by WHEN 'user' THEN "user" WHEN 'account' THEN account WHEN 'partition' THEN partition
                    WHEN 'qos' THEN qos ELSE part_name END AS key,
           count(*) AS parts, count(*) FILTER (counts) AS jobs, count(*) FILTER (counts_in_total) AS jobs_in_total,
           sum(summable(cpus * part_of_job * part_s)) AS cpu_s,
           sum(summable(part_gpus * part_s)) AS gpu_s,
           bool_or(cpus IS NOT NULL AND part_s > 0) AS knows_cpus,
           bool_or(part_gpus IS NOT NULL AND part_s > 0) AS knows_gpus, count(CASE WHEN part_gpus = 0 THEN 0 ELSE part_gpus * part_s END) AS with_gpus,
           sum(summable(energy_j * part_of_job * coalesce(part_s / nullif(elapsed_s, 0), counts_in_total::INTEGER))) AS joules,
           count(*) FILTER (counts_in_total AND energy_j IS NULL AND part_s > 0) AS jobs_without_energy,
           sum(CASE WHEN $priced THEN summable(gpus_price(part_gpus, part_type, part_types) * part_s) END) AS price_s,
           sum(CASE WHEN $priced AND gpus_price(part_gpus, part_type, part_types) IS NULL THEN summable(part_gpus * part_s) END) AS unpriced_gpu_s,
           count(*) FILTER (counts_in_total AND (cpus IS NULL OR part_s IS NULL) AND part_s IS DISTINCT FROM 0) AS jobs_without_cpu_hours,
           count(*) FILTER (counts_in_total AND (part_gpus IS NULL OR part_s IS NULL)) AS jobs_without_gpu_hours
    FROM query_table($rows)
    GROUP BY 1, 2
)
SELECT key, coalesce(CASE WHEN grouping(key) = 1 THEN sum(jobs_in_total) ELSE sum(s.jobs) END, 0) AS jobs,
       CASE WHEN count("user") > 0 OR count(*) = 0 THEN count(DISTINCT "user") END AS users,
       CASE WHEN count(*) = 0 THEN 0
            WHEN bool_or(knows_cpus) OR sum(s.jobs_without_cpu_hours) = 0 THEN sum(cpu_s) / 3600 END AS cpu_hours,
       CASE WHEN count(*) = 0 THEN 0
            WHEN bool_or(knows_gpus) OR sum(with_gpus) = sum(parts) THEN sum(gpu_s) / 3600 END AS gpu_hours,
       sum(joules) / 3.6e6 AS energy_kwh, coalesce(sum(s.jobs_without_energy), 0) AS jobs_without_energy,
       sum(price_s) / 3600 AS gpu_cost, sum(unpriced_gpu_s) / 3600 AS unpriced_gpu_hours,
       coalesce(sum(s.jobs_without_cpu_hours), 0) AS jobs_without_cpu_hours,
       coalesce(sum(s.jobs_without_gpu_hours), 0) AS jobs_without_gpu_hours
FROM sums s
GROUP BY ROLLUP (key)
ORDER BY grouping(key) DESC,
         CASE WHEN $by = 'month' THEN key END, CASE WHEN $cpu THEN cpu_hours END DESC NULLS LAST,
         gpu_hours DESC NULLS LAST, cpu_hours DESC NULLS LAST, key;
