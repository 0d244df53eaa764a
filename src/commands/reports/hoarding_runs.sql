-- What each distinct list of nodes was made of, over time. A node has the last shape that was seen
-- before the job began, or failing that the first.
CREATE TEMP TABLE placements AS
    WITH members AS (
        SELECT cluster, node_list, unnest(names) AS node, len(names) AS node_count
        FROM (SELECT *, list_distinct(string_split(node_names(node_list), ',')) AS names
              FROM (SELECT DISTINCT cluster, node_list FROM started_runs WHERE gpus > 0))
    ), shapes AS (
        SELECT m.*, s.cpus, s.mem_bytes, s.gpus,
               CASE WHEN row_number() OVER node = 1 THEN TIMESTAMP '-infinity' ELSE first_seen END AS valid_from,
               lead(first_seen, 1, TIMESTAMP 'infinity') OVER node AS valid_to
        FROM members m
        LEFT JOIN node_shapes s ON s.node = m.node AND coalesce(s.cluster = m.cluster, true)
        WINDOW node AS (PARTITION BY m.cluster, m.node_list, m.node ORDER BY first_seen)
    )
    SELECT e.cluster, e.node_list, e.valid_from, min(s.valid_to) AS valid_to,
           CASE WHEN count(cpus) = max(node_count) THEN sum(cpus)::DOUBLE END AS node_cpus,
           CASE WHEN count(mem_bytes) = max(node_count) THEN sum(mem_bytes)::DOUBLE END AS node_mem_bytes,
           CASE WHEN count(gpus) = max(node_count) THEN sum(gpus)::DOUBLE END AS node_gpus
    FROM (SELECT DISTINCT cluster, node_list, valid_from FROM shapes) e
    JOIN shapes s ON s.cluster IS NOT DISTINCT FROM e.cluster AND s.node_list = e.node_list
                 AND s.valid_from <= e.valid_from AND e.valid_from < s.valid_to
    GROUP BY e.cluster, e.node_list, e.valid_from;

CREATE TEMP TABLE shares AS
    SELECT *, greatest(cpu_share_pct, mem_share_pct) - gpu_share_pct AS excess_pct,
           excess_pct / 100 * node_gpus * hours AS blocked_gpu_hours
    FROM (SELECT passes_cutoff, id, "user", r.node_list, cpu_hours, gpu_hours, cost_s / 3600 AS cost, node_gpus, elapsed_s / 3600 AS hours,
                 node_share_pct(gpus, node_gpus) AS gpu_share_pct, node_share_pct(cpus, node_cpus) AS cpu_share_pct,
                 node_share_pct(mem_bytes, node_mem_bytes) AS mem_share_pct
          FROM (SELECT *, coalesce(start_time, TIMESTAMP '9999-01-01') AS moment FROM priced_whole('cutoff_runs') WHERE gpus > 0) r
          LEFT JOIN placements p
              ON p.cluster IS NOT DISTINCT FROM r.cluster AND p.node_list = r.node_list
             AND valid_from <= moment AND moment < valid_to);

SELECT passes_cutoff, count(*) AS jobs, sum(cpu_hours) AS cpu_hours, sum(gpu_hours) AS gpu_hours,
       count(excess_pct) AS shaped_jobs, count(*) FILTER (excess_pct > 0) AS hoarding_jobs
FROM shares GROUP BY passes_cutoff;
