-- The runs that rules may judge, with what was measured of each. A run that is still going, or
-- whose node failed, says nothing about its owner.
CREATE OR REPLACE TABLE waste_runs AS
SELECT hash(cluster, source_id, id, array_task) AS job, id, name, "user", account, cluster, scheduler, partition, qos, state,
       CASE WHEN kind = 'batch' THEN false WHEN kind = 'interactive' OR application IS NOT NULL THEN true END AS interactive,
       start_time, elapsed_s::INTEGER AS elapsed_s, time_limit_s, TRY_CAST(nodes AS INTEGER) AS nodes, TRY_CAST(cpus AS INTEGER) AS cpus,
       TRY_CAST(a.cores AS INTEGER) AS cores,
       TRY_CAST(gpus AS INTEGER) AS gpus, gpu_type, CASE WHEN gpu_types IS NOT NULL THEN to_json(gpu_types)::VARCHAR END AS gpu_mix,
       mem_bytes / 2 ^ 30 AS mem_gib, a.mem_used_bytes / 2 ^ 30 AS mem_used_gib,
       a.busy_cores AS busy_cores, a.gpus_touched AS gpu_touched, a.gpu_pct AS gpu_pct,
       gpu_mem_bytes / 2 ^ 30 AS gpu_mem_gib, a.gpu_mem_used_bytes / 2 ^ 30 AS gpu_mem_used_gib,
       (a.most_gpu_mem_bytes / 2 ^ 30)::FLOAT AS most_gpu_mem_gib,
       a.fullest_gpu_bytes / 2 ^ 30 AS fullest_gpu_gib,
       -- What it should ask for, in types that keep millions of rows small.
       TRY_CAST(a.needed_mem_bytes >> 30 AS INTEGER) AS needed_mem_gib, a.needed_cores::INTEGER AS needed_cores,
       TRY_CAST(a.needed_gpus AS INTEGER) AS needed_gpus, (a.needed_gpu_mem_bytes / 2 ^ 30)::FLOAT AS needed_gpu_gib,
       TRY_CAST(a.needed_time_limit_s AS INTEGER) AS needed_time_s,
       CASE WHEN gpus > 1 AND (a.gpu_pct IS NOT NULL OR gpu_cover_pct IS NULL)
            THEN [g.util_pct FOR g IN gpu_use IF g.util_pct IS NOT NULL] END AS each_gpu_pct,
       CASE WHEN nodes > 1 AND (a.busy_cores IS NOT NULL OR cpu_cover_pct IS NULL)
            THEN [n.cpu_time_s / elapsed_s FOR n IN node_use IF n.cpu_time_s IS NOT NULL] END AS each_node_busy_cores
FROM (SELECT *, assess(struct_pack(kind, application, state, preempted, submit_time, start_time, end_time, elapsed_s, time_limit_s,
                                   req_cpus, nodes, cpus, mem_bytes, gpus,
                                   gpu_mem_bytes, cpu_time_s, cpu_source, mem_used_bytes, mem_estimated, mem_source,
                                   gpu_util_pct, gpu_peak_pct, gpu_mem_used_bytes, gpu_source, node_use, gpu_use, steps,
                                   cpu_cover_pct, mem_cover_pct, gpu_cover_pct, fullest_node_bytes, scheduler_release)) AS a
      FROM started_runs)
WHERE elapsed_s > $min_elapsed_s AND elapsed_s < 2147483647 AND "user" IS NOT NULL
  AND (state IS NULL OR state NOT IN ('PENDING', 'RUNNING', 'SUSPENDED', 'CONFIGURING', 'COMPLETING', 'NODE_FAIL', 'BOOT_FAIL'))
  AND start_time + to_seconds(elapsed_s) <= $known_until -- if known_until
;

CREATE OR REPLACE TABLE rule_hits (
    rule INTEGER, run BIGINT, measure DOUBLE, needed_nodes DOUBLE,
    wasted_gpu_hours DOUBLE DEFAULT 0, wasted_cpu_hours DOUBLE DEFAULT 0, wasted_gib_hours DOUBLE DEFAULT 0);

CREATE OR REPLACE TABLE rule_floors (
    rule INTEGER, min_jobs DOUBLE, min_gpu_hours DOUBLE, min_cpu_hours DOUBLE,
    min_wasted_gpu_hours DOUBLE, min_wasted_cpu_hours DOUBLE, min_wasted_gib_hours DOUBLE);

-- Those whose measured GPUs were all untouched. As a constant, the list lets a search of the whole
-- history skip everybody else's rows.
SET VARIABLE users_without_gpu_use = (
    SELECT coalesce(list("user"), []) FROM (SELECT "user" FROM waste_runs GROUP BY "user" HAVING NOT bool_or(gpu_touched)));
