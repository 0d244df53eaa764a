-- What queries read. Views cannot have parameters, so the selection goes through a variable;
-- DuckDB folds it into constants, and a filter that is not set costs nothing.
SET VARIABLE selection = {
    since: $since::TIMESTAMP, until: $until::TIMESTAMP,
    users: string_split($user::VARCHAR, ','), accounts: string_split($account::VARCHAR, ','),
    partitions: string_split($partition::VARCHAR, ','), qos: string_split($qos::VARCHAR, ','),
    gpu_types: string_split(lower($gpu_type::VARCHAR), ','), states: string_split($state::VARCHAR, ','),
    clusters: string_split($cluster::VARCHAR, ','),
    sees_all: $sees_all::BOOLEAN, viewer: $viewer::VARCHAR, viewer_accounts: $viewer_accounts::VARCHAR[]};

CREATE OR REPLACE MACRO selected(name) AS struct_extract(getvariable('selection'), name);
CREATE OR REPLACE MACRO passes(name, value) AS selected(name) IS NULL OR list_contains(selected(name), value);

-- Whether a time lies in the window, for reports that select by start.
CREATE OR REPLACE MACRO in_window(moment) AS
    (selected('since') IS NULL OR moment >= selected('since'))
    AND (selected('until') IS NULL OR moment < selected('until'));

-- The stored columns and those derived from them, for the runs that the viewer may see.
CREATE OR REPLACE MACRO derived_runs(whole) AS TABLE
    SELECT *,
           100 * gpu_mem_used_bytes::DOUBLE / nullif(gpu_mem_bytes, 0) AS gpu_mem_pct
    FROM (
        SELECT * REPLACE (coalesce(gpu_mem_bytes, CASE
                   WHEN gpu_types IS NULL THEN gpus * catalogue_gpu_mem_bytes(gpu_type, node_list)
                   ELSE list_reduce([g.count * catalogue_gpu_mem_bytes(g.type, NULL) FOR g IN gpu_types],
                                    lambda a, b: a + b) END) AS gpu_mem_bytes),
               run_from(submit_time, start_time, end_time, elapsed_s) AS from_time,
               run_to(submit_time, start_time, end_time, elapsed_s) AS to_time,
               (epoch_us(start_time) - epoch_us(submit_time)) // 1000000 AS wait_s,
               cpus * (elapsed_s / 3600) AS cpu_hours,
               gpus * (elapsed_s / 3600) AS gpu_hours,
               100 * cpu_time_s / nullif(cpus::DOUBLE * elapsed_s, 0) AS cpu_pct,
               100 * mem_used_bytes::DOUBLE / nullif(mem_bytes, 0) AS mem_pct,
               gpu_util_pct AS gpu_pct,
               -- NULL if nothing was measured.
               greatest(gpu_mem_used_bytes > 0, gpu_util_pct > 0, gpu_peak_pct > 0) AS gpu_touched
        FROM query_table(whole)
        WHERE selected('sees_all') OR "user" = selected('viewer')
              OR list_contains(selected('viewer_accounts'), account));

CREATE OR REPLACE MACRO passes_filters("user", account, partition, qos, state, cluster, gpu_type, gpu_types) AS
    passes('users', "user") AND passes('accounts', account) AND passes('qos', qos)
    AND passes('states', state) AND passes('clusters', cluster)
    AND (selected('partitions') IS NULL OR list_has_any(selected('partitions'), string_split(partition, ',')))
    AND (passes('gpu_types', lower(gpu_type))
         OR list_has_any(selected('gpu_types'), [lower(g.type) FOR g IN gpu_types]));

CREATE OR REPLACE VIEW stored_runs AS FROM source_runs();
CREATE OR REPLACE VIEW stored_window_runs AS FROM window_source_runs();

-- Every run that the viewer may see, whatever the filters and the window.
CREATE OR REPLACE VIEW all_runs AS FROM derived_runs('stored_runs');

-- Those that pass the filters, at any time.
CREATE OR REPLACE VIEW filtered_runs AS
    FROM all_runs WHERE passes_filters("user", account, partition, qos, state, cluster, gpu_type, gpu_types);

-- Those that also overlap the window; window_s is the part of their elapsed time within it.
CREATE OR REPLACE VIEW runs AS
    SELECT *, seconds_between(from_time, to_time, elapsed_s, selected('since'), selected('until')) AS window_s
    FROM derived_runs('stored_window_runs')
    WHERE passes_filters("user", account, partition, qos, state, cluster, gpu_type, gpu_types)
      AND (selected('until') IS NULL OR from_time < selected('until'))
      AND (selected('since') IS NULL OR to_time > selected('since') OR from_time >= selected('since'));

-- The same with is_last, which is false for a run whose job was requeued and ran again among
-- them, so that counting it counts jobs. A later run is submitted when the earlier one ends; a
-- job that merely got the same id is not.
CREATE OR REPLACE VIEW counted_runs AS
    WITH interrupted AS (
        SELECT cluster, source_id, coalesce(submit_time, start_time) AS began, to_time FROM runs
        WHERE state IN ('REQUEUED', 'PREEMPTED', 'NODE_FAIL', 'BOOT_FAIL', 'RESIZING')
    ), continued AS (
        SELECT DISTINCT i.cluster, i.source_id, i.began FROM interrupted i JOIN runs later
            ON later.source_id = i.source_id AND later.cluster IS NOT DISTINCT FROM i.cluster
        WHERE coalesce(later.submit_time, later.start_time) > i.began
          AND coalesce(later.submit_time, i.to_time) < i.to_time + INTERVAL 1 DAY
    )
    SELECT r.*, c.source_id IS NULL AS is_last FROM runs r LEFT JOIN continued c
        ON c.source_id = r.source_id AND c.cluster IS NOT DISTINCT FROM r.cluster
       AND c.began = coalesce(r.submit_time, r.start_time);
