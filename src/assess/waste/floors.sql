-- Keeps the hits of those who reach a rule's floors: its count of jobs, and any one of its hours.
CREATE OR REPLACE TABLE flagged AS
WITH hits AS NOT MATERIALIZED (
    SELECT h.*, r."user", r.gpus, r.cpus, r.elapsed_s FROM rule_hits h JOIN waste_runs r ON r.rowid = h.run
), reached AS (
    SELECT rule, "user"
    FROM (SELECT rule, "user", count(*) AS jobs,
                 sum(gpus::DOUBLE * elapsed_s) / 3600 AS gpu_hours, sum(cpus::DOUBLE * elapsed_s) / 3600 AS cpu_hours,
                 sum(wasted_gpu_hours) AS wasted_gpu_hours, sum(wasted_cpu_hours) AS wasted_cpu_hours,
                 sum(wasted_gib_hours) AS wasted_gib_hours
          FROM hits GROUP BY ALL)
    JOIN rule_floors USING (rule)
    WHERE jobs >= coalesce(min_jobs, 0)
      AND (coalesce(min_gpu_hours, min_cpu_hours, min_wasted_gpu_hours, min_wasted_cpu_hours, min_wasted_gib_hours) IS NULL
           OR gpu_hours >= min_gpu_hours OR cpu_hours >= min_cpu_hours OR wasted_gpu_hours >= min_wasted_gpu_hours
           OR wasted_cpu_hours >= min_wasted_cpu_hours OR wasted_gib_hours >= min_wasted_gib_hours)
)
SELECT rule, run, measure, needed_nodes, wasted_gpu_hours, wasted_cpu_hours, wasted_gib_hours
FROM hits SEMI JOIN reached USING (rule, "user");

DROP TABLE rule_hits;

-- Each flagged run once: the rules that flag it, as bits, and the most that any of them calls wasted.
CREATE OR REPLACE TABLE flagged_runs AS
SELECT run, bit_or(1::BIGINT << rule) AS rules, bit_or(1::BIGINT << rule) FILTER (wasted_gpu_hours > 0) AS gpu_rules,
       max(wasted_gpu_hours) AS wasted_gpu_hours, max(wasted_cpu_hours) AS wasted_cpu_hours
FROM flagged GROUP BY run;
