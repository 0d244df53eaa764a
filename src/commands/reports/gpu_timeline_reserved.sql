-- When jobs held reserved GPUs, which then count as held. A job is taken as spread evenly over its nodes.
WITH reserved AS (
    FROM capacity_spans WHERE is_reserved
), placed AS (
    SELECT cluster, unnest(node_set) AS node, gpu_type, gpus / len(node_set) AS gpus, from_time, to_time
    FROM (SELECT *, nodes_of(node_list) AS node_set FROM site_runs
          WHERE gpus > 0 AND to_time > (SELECT min(since) FROM reserved) AND from_time < (SELECT max(until) FROM reserved))
), overlaps_by_type AS (
    -- On a node with several types, a job counts against its own.
    SELECT r.gpu_type, greatest(since, from_time) AS since, least(until, to_time) AS until, least(p.gpus, r.gpus) AS gpus
    FROM placed p JOIN reserved r
      ON p.node = r.node AND from_time < until AND to_time > since
     AND coalesce(p.cluster = r.cluster, true) AND coalesce(p.gpu_type = r.gpu_type, true)
)
SELECT gpu_type, since, until, sum(gpus) AS gpus FROM overlaps_by_type GROUP BY gpu_type, since, until;
