-- Each flagged run without its waste. Where a rule asks for fewer GPUs, nodes or cores, the run holds
-- fewer for as long as before. Other wasted hours, as of a GPU that mostly waited, make it shorter.
-- Memory and the time limit are those of the advice. A share is of what the run had.
CREATE OR REPLACE TABLE lean_runs AS
WITH hits AS (
    SELECT f.run, f.needed_nodes, f.wasted_gpu_hours, f.wasted_cpu_hours, 1::BIGINT << f.rule AS bit FROM flagged f
), cuts AS (
    SELECT run, bit_or(bit) AS rules, min(needed_nodes) FILTER (bit & $node_rules != 0) AS needed_nodes,
           coalesce(max(wasted_gpu_hours), 0) AS gpu_hours, coalesce(max(wasted_cpu_hours), 0) AS cpu_hours,
           coalesce(max(wasted_gpu_hours) FILTER (bit & ($gpu_rules::BIGINT | $node_rules::BIGINT) != 0), 0) AS spare_gpu_hours,
           coalesce(max(wasted_cpu_hours) FILTER (bit & ($core_rules::BIGINT | $node_rules::BIGINT) != 0), 0) AS spare_cpu_hours
    FROM hits GROUP BY run
), sized AS (
    SELECT r.cluster, r.id, r.start_time, r.nodes, r.mem_gib, r.needed_mem_gib, r.needed_time_s, c.*,
           r.gpus * (r.elapsed_s / 3600) AS all_gpu_hours, coalesce(r.cores, r.cpus) * (r.elapsed_s / 3600) AS all_cpu_hours
    FROM cuts c JOIN waste_runs r ON r.rowid = c.run
)
SELECT cluster, id, start_time,
       coalesce(least(needed_nodes / nullif(nodes, 0), 1), 1) AS node_share,
       1 - coalesce(spare_gpu_hours / nullif(all_gpu_hours, 0), 0) AS gpu_share,
       1 - coalesce(spare_cpu_hours / nullif(all_cpu_hours, 0), 0) AS cpu_share,
       CASE WHEN rules & $memory_rules != 0 THEN least(needed_mem_gib::DOUBLE * nodes / nullif(mem_gib, 0), 1) ELSE 1 END AS mem_share,
       1 - coalesce(CASE WHEN all_gpu_hours > 0 THEN (gpu_hours - spare_gpu_hours) / nullif(all_gpu_hours - spare_gpu_hours, 0)
                         ELSE (cpu_hours - spare_cpu_hours) / nullif(all_cpu_hours - spare_cpu_hours, 0) END, 0) AS length_share,
       CASE WHEN rules & $time_rules != 0 THEN needed_time_s END AS lean_limit_s
FROM sized
QUALIFY row_number() OVER (PARTITION BY cluster, id, start_time ORDER BY gpu_hours DESC, cpu_hours DESC) = 1;
