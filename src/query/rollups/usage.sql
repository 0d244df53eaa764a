-- Jobs and hours within the window. The rows are a chain of the macros of query/usage_parts.sql.
SELECT THE_KEYS,
       count(*) AS parts, tally(counts) AS jobs, tally(counts_in_total) AS jobs_in_total,
       sum(summable(cpus * part_of_job * part_s)) AS cpu_s,
       sum(summable(part_gpus * part_s)) AS gpu_s,
       tally(cpus IS NOT NULL AND part_s > 0) AS parts_with_cpus, tally(part_gpus IS NOT NULL AND part_s > 0) AS parts_with_gpus,
       tally(part_gpus IS NULL OR (part_gpus <> 0 AND part_s IS NULL)) AS parts_without_gpu_hours,
       sum(summable(part_joules)) AS joules,
       tally(counts_in_total AND energy_j IS NULL AND part_s > 0) AS jobs_without_energy,
       sum(cost_seconds(cpus * part_of_job, part_gpus, part_type, part_types, part_joules, part_s, part_from, part_to)) AS cost_s,
       sum(CASE WHEN lacks_gpu_price(part_gpus, part_type, part_types, part_from, part_to) THEN summable(part_gpus * part_s) END) AS unpriced_gpu_s,
       tally(counts_in_total AND (cpus IS NULL OR part_s IS NULL) AND part_s IS DISTINCT FROM 0) AS jobs_without_cpu_hours,
       tally(counts_in_total AND (part_gpus IS NULL OR part_s IS NULL)) AS jobs_without_gpu_hours
FROM (SELECT *, energy_j * part_of_job * coalesce(part_s / nullif(counted_s, 0), counts_in_total::INTEGER) AS part_joules
      FROM THE_ROWS)
GROUP BY ALL
