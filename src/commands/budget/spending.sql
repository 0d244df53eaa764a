-- What was held in each step of $step_s from $first_s, in hours and within the window. With no
-- $step_s there is one step.
WITH steps AS (
    SELECT *, CASE WHEN $step_s IS NULL THEN since_s ELSE greatest(since_s, $first_s + step * $step_s) END AS step_since_s,
           CASE WHEN $step_s IS NULL THEN until_s ELSE least(until_s, $first_s + (step + 1) * $step_s) END AS step_until_s
    FROM (SELECT *, THE_STEP AS step
          FROM (SELECT *, epoch_us(greatest(from_time, selected('since'))) // 1000000 AS since_s,
                       epoch_us(least(to_time, selected('until'))) // 1000000 AS until_s
                FROM runs WHERE window_s > 0))
), parts AS (
    SELECT *, window_s * coalesce((step_until_s - step_since_s) / nullif(until_s - since_s, 0), 1) AS part_s FROM steps
)
SELECT step, account, "user", qos, partition, gpu_type, sum(summable(part_s)) / 3600 AS jobs,
       sum(summable(gpus * part_s)) / 3600 AS gpus, sum(summable(cpus * part_s)) / 3600 AS cpus,
       CASE WHEN $in_full THEN sum(nodes * part_s) / 3600 END AS nodes,
       CASE WHEN $in_full THEN sum(mem_bytes * part_s) / 3600 END AS mem_bytes,
       sum(cost_seconds(cpus, gpus, gpu_type, gpu_types, energy_j * part_s / counted_s, part_s,
                        make_timestamp(step_since_s * 1000000), make_timestamp(step_until_s * 1000000))) / 3600 AS cost
FROM (SELECT * REPLACE (CASE WHEN $in_full THEN qos END AS qos, CASE WHEN $in_full THEN partition END AS partition) FROM parts)
GROUP BY step, account, "user", qos, partition, gpu_type ORDER BY step, "user", account, qos, partition, gpu_type;
