-- Host lists repeat, so each is spelt out only once.
CREATE TEMP TABLE runs_on_node AS
SELECT id, "user", name, state, start_time, elapsed_s, gpus, cpus, gpu_pct, greatest(nodes, 1) AS nodes
FROM runs WHERE start_time IS NOT NULL AND node_list IN (
    FROM (SELECT DISTINCT node_list FROM runs) WHERE list_contains(string_split(node_names(node_list), ','), $node));

FROM runs_on_node ORDER BY start_time DESC, id LIMIT $most;
