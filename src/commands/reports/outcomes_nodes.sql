-- Each node's failed runs, beside what the same users' runs on the other nodes would lead one to expect.
-- Running out of time or memory is the job's own doing, and a run on several nodes counts on each.
WITH ended AS NOT MATERIALIZED (
    SELECT cluster, "user", node_list, gpus * window_s AS gpu_s,
           state IN ('FAILED', 'NODE_FAIL', 'BOOT_FAIL') AS has_failed, state IN ('NODE_FAIL', 'BOOT_FAIL') AS was_lost
    FROM runs WHERE node_list IS NOT NULL AND state IN ('COMPLETED', 'TIMEOUT', 'OUT_OF_MEMORY', 'FAILED', 'NODE_FAIL', 'BOOT_FAIL')
), placed AS MATERIALIZED (
    SELECT cluster, node, "user", count(*) AS here, tally(has_failed) AS failed_here, tally(was_lost) AS lost_here,
           sum(CASE WHEN has_failed THEN gpu_s / nodes END) AS gpu_s,
           tally(place = 1) AS first_here, tally(place = 1 AND has_failed) AS failed_first_here
    FROM (SELECT *, len(node_set) AS nodes, unnest(node_set) AS node, generate_subscripts(node_set, 1) AS place
          FROM (SELECT *, nodes_of(node_list) AS node_set FROM ended))
    GROUP BY cluster, node, "user"
), people AS (
    SELECT cluster, "user", sum(first_here)::BIGINT AS anywhere, sum(failed_first_here)::BIGINT AS failed_anywhere
    FROM placed GROUP BY cluster, "user"
), pairs AS (
    SELECT n.*, anywhere - here AS elsewhere, failed_anywhere - failed_here AS failed_elsewhere
    FROM placed n JOIN people p ON n.cluster IS NOT DISTINCT FROM p.cluster AND n."user" IS NOT DISTINCT FROM p."user"
), judged AS (
    -- The chance that one more run fails is kept off 0 and 1, and few runs elsewhere leave it in doubt.
    SELECT *, (failed_elsewhere + 0.5) / (elsewhere + 1) AS chance FROM pairs
), by_node AS (
    SELECT cluster, node, sum(here) AS runs, sum(failed_here) AS failed, sum(lost_here) AS node_failures,
           count(*) FILTER (failed_here > 0) AS failed_users, coalesce(sum(gpu_s), 0) / 3600 AS failed_gpu_hours,
           100 * sum(here * failed_elsewhere / elsewhere) FILTER (elsewhere > 0) / sum(here) FILTER (elsewhere > 0) AS elsewhere_pct,
           sum(failed_here) FILTER (elsewhere > 0) AS compared_failed, sum(here * chance) FILTER (elsewhere > 0) AS expected,
           sum(here * chance * (1 - chance) * (1 + here / (elsewhere + 1))) FILTER (elsewhere > 0) AS variance
    FROM judged GROUP BY cluster, node
)
SELECT *, 100 * failed / runs AS failed_pct, (compared_failed - expected) / sqrt(variance) AS score,
       -- Among hundreds of nodes, chance alone gives a score of 3; and one person's bad day is no node's fault.
       score >= 3.5 AND compared_failed >= 2 * expected AND compared_failed >= 5 AND (failed_users > 1 OR node_failures > 1) AS suspect
FROM by_node ORDER BY suspect DESC NULLS LAST, score DESC NULLS LAST, failed DESC, node;
