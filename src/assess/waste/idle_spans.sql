-- When each run that wasted GPUs held them: a row for each kind, with its part of the run's GPUs.
WITH wasting AS NOT MATERIALIZED (
    SELECT run, gpu_rules, "user", cluster, gpus, gpu_type, gpu_mix, start_time AS from_time,
           start_time + to_seconds(elapsed_s) AS to_time
    FROM flagged_runs f JOIN waste_runs r ON r.rowid = f.run WHERE gpu_rules IS NOT NULL AND start_time IS NOT NULL
)
SELECT run, gpu_rules, "user", concat(cluster, '/', lower(gpu_type)) AS kind, part, from_time, to_time
FROM (SELECT *, 1.0::DOUBLE AS part FROM wasting WHERE gpu_mix IS NULL
      UNION ALL BY NAME
      SELECT * EXCLUDE (g) REPLACE (g.type AS gpu_type), g.count / gpus AS part
      FROM (SELECT *, unnest(from_json(gpu_mix, '[{"type": "VARCHAR", "count": "BIGINT"}]')) AS g
            FROM wasting WHERE gpu_mix IS NOT NULL))
ORDER BY "user", run
