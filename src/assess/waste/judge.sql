-- Applies one rule, whose query takes the place of the last line's name.
INSERT INTO rule_floors VALUES ($rule, $min_jobs, $min_gpu_hours, $min_cpu_hours,
                                $min_wasted_gpu_hours, $min_wasted_cpu_hours, $min_wasted_gib_hours);

INSERT INTO rule_hits BY NAME
WITH judged_runs AS NOT MATERIALIZED (
    SELECT rowid AS run, *, elapsed_s / 3600 AS hours, 100 * gpu_mem_used_gib / nullif(gpu_mem_gib, 0) AS gpu_mem_pct
    FROM waste_runs WHERE true
    AND elapsed_s >= 60 * $min_minutes -- if min_minutes
    AND NOT list_contains(string_split($users, ','), "user") -- if users
    AND list_contains(string_split(lower($accounts), ','), lower(account)) IS NOT TRUE -- if accounts
    AND list_contains(string_split(lower($qos), ','), lower(qos)) IS NOT TRUE -- if qos
    AND list_has_any(string_split(lower($partitions), ','), string_split(lower(partition), ',')) IS NOT TRUE -- if partitions
)
SELECT $rule AS rule, * FROM (THE_RULE);
