-- What queries read. query/definitions.c creates a macro when a query first names it, lets
-- `FROM runs` stand for `FROM runs()`, and keeps a line that ends in "if NAME" only when that part
-- of the selection is set. Binding is most of a quick query's time, so none of this is a VIEW.

CREATE OR REPLACE MACRO selected(name) AS struct_extract(getvariable('selection'), name);

-- Whether a time lies in the window.
CREATE OR REPLACE MACRO in_window(moment) AS true
    AND moment >= selected('since') -- if since
    AND moment < selected('until') -- if until
;

-- Every run that the viewer may see, whatever the filters and the window: the stored columns and
-- those derived from them.
CREATE OR REPLACE MACRO all_runs() AS TABLE FROM derived_runs('source_runs');

-- Runs with the time that they count for. One that still waits does so until it was last seen.
CREATE OR REPLACE MACRO timed_runs(source) AS TABLE
    SELECT *, CASE WHEN counted_s < elapsed_s THEN from_time + to_seconds(counted_s)
                   ELSE coalesce(CASE WHEN start_time IS NULL THEN coalesce(end_time, seen_time) END,
                                 run_to(submit_time, start_time, end_time, elapsed_s)) END AS to_time
    FROM (SELECT *, counted_seconds(elapsed_s, time_limit_s, end_time) AS counted_s,
                 run_from(submit_time, start_time, end_time, elapsed_s) AS from_time
          FROM query_table(source));

-- Everybody's runs in and near the window, whatever the viewer and the filters on jobs. Only figures
-- of a whole cluster may come out of these.
CREATE OR REPLACE MACRO site_runs() AS TABLE
    FROM timed_runs('window_source_runs') WHERE true
    AND cluster IN selected('clusters') -- if clusters
;

CREATE OR REPLACE MACRO derived_runs(source) AS TABLE
    SELECT * EXCLUDE (whole),
           100 * whole.cpu_time_s / nullif(cpus::DOUBLE * elapsed_s, 0) AS cpu_pct,
           100 * whole.mem_used_bytes::DOUBLE / nullif(mem_bytes, 0) AS mem_pct,
           100 * whole.gpu_mem_used_bytes::DOUBLE / nullif(gpu_mem_bytes, 0) AS gpu_mem_pct,
           100 * whole.gpu_mem_used_bytes::DOUBLE / nullif(req_gpu_mem_bytes::DOUBLE * gpus, 0) AS req_gpu_mem_pct,
           whole.gpu_mem_used_bytes AS whole_gpu_mem_used_bytes,
           -- NULL if the measurements do not tell.
           gpu_touch(struct_pack(gpus, gpu_mem_bytes, gpu_util_pct, gpu_peak_pct, gpu_mem_used_bytes, gpu_source, gpu_use,
                                 gpu_cover_pct, scheduler_release)).touched AS gpu_touched
    FROM (
        SELECT * REPLACE (
                   coalesce(gpu_mem_bytes, allocated_gpu_mem_bytes(gpus, gpu_type, gpu_types, node_list)) AS gpu_mem_bytes,
                   coalesce(req_gpu_mem_bytes, requested_gpu_mem_bytes(constraints, req_gpu_type)) AS req_gpu_mem_bytes),
               (epoch_us(start_time) - epoch_us(submit_time)) // 1000000 AS wait_s,
               cpus * (counted_s / 3600) AS cpu_hours,
               gpus * (counted_s / 3600) AS gpu_hours,
               gpu_util_pct AS gpu_pct,
               -- The figures that speak for the whole job.
               whole_use(struct_pack(gpus, cpu_time_s, mem_used_bytes, gpu_peak_pct, gpu_mem_used_bytes, gpu_source,
                                     cpu_cover_pct, mem_cover_pct, gpu_cover_pct, scheduler_release)) AS whole
        FROM timed_runs(source) WHERE is_visible("user", account));

CREATE OR REPLACE MACRO is_visible(person, account) AS
    selected('sees_all') OR person = selected('viewer') OR list_contains(selected('viewer_accounts'), account);

CREATE OR REPLACE MACRO passing_runs(source) AS TABLE
    FROM derived_runs(source) WHERE true
    AND "user" IN selected('users') -- if users
    AND account IN selected('accounts') -- if accounts
    AND qos IN selected('qos') -- if qos
    AND state IN selected('states') -- if states
    AND cluster IN selected('clusters') -- if clusters
    AND list_has_any(selected('partitions'), string_split(partition, ',')) -- if partitions
    AND (lower(gpu_type) IN selected('gpu_types') OR len(passing_gpu_types(gpu_types)) > 0) -- if gpu_types
;

-- The same for the stored rows of a rollup, which has the columns for the parts that are set.
CREATE OR REPLACE MACRO passing_sums(source) AS TABLE
    FROM query_table(source) WHERE true
    AND is_visible("user", account) -- if scope
    AND "user" IN selected('users') -- if users
    AND account IN selected('accounts') -- if accounts
    AND qos IN selected('qos') -- if qos
    AND state IN selected('states') -- if states
    AND cluster IN selected('clusters') -- if clusters
    AND list_has_any(selected('partitions'), string_split(partition, ',')) -- if partitions
;

-- Those that pass the filters, at any time.
CREATE OR REPLACE MACRO filtered_runs() AS TABLE FROM passing_runs('source_runs');

-- Those that also start in the window, with the elapsed time that counts. With an open window, they are all of them.
CREATE OR REPLACE MACRO started_runs() AS TABLE
    SELECT * REPLACE (counted_s AS elapsed_s) FROM passing_runs('window_source_runs') WHERE in_window(start_time);

-- Those that overlap the window; window_s is the part of their elapsed time within it.
CREATE OR REPLACE MACRO runs() AS TABLE FROM overlapping_runs('window_source_runs');

CREATE OR REPLACE MACRO overlapping_runs(source) AS TABLE
    SELECT *, seconds_between(from_time, to_time, counted_s, selected('since'), selected('until')) AS window_s
    FROM passing_runs(source) WHERE true
    AND from_time < selected('until') -- if until
    AND (to_time > selected('since') OR from_time >= selected('since')) -- if since
;

-- Holds every run of a requeued job, and those that ran far past their limit. A large store has these apart.
CREATE OR REPLACE MACRO irregular_source_runs() AS TABLE FROM window_source_runs;

-- Those whose job was requeued and ran again among them, with the state of the job's last run. A
-- later run is submitted when the earlier one ends; a job that merely got the same id is not.
CREATE OR REPLACE MACRO continued_runs() AS TABLE
    SELECT cluster, source_id, began,
           first_value(CASE WHEN NOT continues THEN state END IGNORE NULLS) OVER (
               PARTITION BY cluster, source_id ORDER BY place ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS final_state
    FROM (SELECT cluster, source_id, state, coalesce(submit_time, start_time) AS began, row_number() OVER job AS place,
                 coalesce(is_interrupted(state) AND lead(began) OVER job > began
                          AND coalesce(lead(submit_time) OVER job, to_time) < to_time + INTERVAL 1 DAY, false) AS continues
          FROM overlapping_runs('irregular_source_runs')
          WHERE source_id IN (SELECT source_id FROM overlapping_runs('irregular_source_runs') WHERE is_interrupted(state))
          WINDOW job AS (PARTITION BY cluster, source_id ORDER BY began, start_time, to_time, state))
    QUALIFY continues;

CREATE OR REPLACE MACRO is_interrupted(state) AS state IN ('REQUEUED', 'PREEMPTED', 'NODE_FAIL', 'BOOT_FAIL', 'RESIZING');

-- The runs with is_last, which is false for the continued ones, so that counting it counts jobs,
-- and with final_state.
CREATE OR REPLACE MACRO counted_runs() AS TABLE
    SELECT r.*, c.source_id IS NULL AS is_last, coalesce(c.final_state, r.state) AS final_state
    FROM runs r LEFT JOIN continued_runs c
        ON c.source_id = r.source_id AND c.cluster IS NOT DISTINCT FROM r.cluster
       AND c.began = coalesce(r.submit_time, r.start_time);

-- The same where no job was requeued.
CREATE OR REPLACE MACRO single_runs() AS TABLE SELECT *, true AS is_last, state AS final_state FROM runs;

-- A run once for each type of its GPUs that passes the filter, as share_type and share_gpus. A run
-- with several has share_place from 1 on.
CREATE OR REPLACE MACRO by_gpu_type(source) AS TABLE
    SELECT *, CASE WHEN gpu_types IS NULL THEN gpu_type ELSE shares[share_place].type END AS share_type,
           CASE WHEN gpu_types IS NULL THEN gpus ELSE shares[share_place].count END AS share_gpus
    FROM (SELECT *, unnest(range(1, coalesce(len(shares), 1) + 1)) AS share_place
          FROM (SELECT *, passing_gpu_types(gpu_types) AS shares FROM query_table(source)));

CREATE OR REPLACE MACRO passing_gpu_types(gpu_types) AS
    CASE WHEN selected('gpu_types') IS NULL THEN gpu_types
         ELSE list_filter(gpu_types, lambda g: lower(g.type) IN selected('gpu_types')) END;

-- A run's GPUs, but only those of the types that pass the filter.
CREATE OR REPLACE MACRO passing_gpus(gpus, gpu_types) AS
    CASE WHEN selected('gpu_types') IS NULL OR gpu_types IS NULL THEN gpus
         ELSE list_sum([g.count FOR g IN passing_gpu_types(gpu_types)])::BIGINT END;

-- The local days, weeks, months, quarters or years between two times, as spans of UTC.
CREATE OR REPLACE MACRO calendar(unit, since, until) AS TABLE
    SELECT CASE unit WHEN 'quarter' THEN year(first_day) || '-Q' || quarter(first_day)
                     WHEN 'week' THEN strftime(first_day, '%G-W%V') WHEN 'month' THEN strftime(first_day, '%Y-%m')
                     WHEN 'year' THEN strftime(first_day, '%Y') ELSE strftime(first_day, '%Y-%m-%d') END AS period,
           first_day::TIMESTAMPTZ AT TIME ZONE 'UTC' AS period_start,
           (first_day + ('1 ' || unit)::INTERVAL)::TIMESTAMPTZ AT TIME ZONE 'UTC' AS period_end
    FROM (SELECT unnest(generate_series(date_trunc(unit, since - INTERVAL 1 DAY)::TIMESTAMP, until + INTERVAL 1 DAY,
                                        ('1 ' || unit)::INTERVAL)) AS first_day);

-- The names in a host list.
CREATE OR REPLACE MACRO nodes_of(node_list) AS
    string_split(CASE WHEN contains(node_list, '[') THEN node_names(node_list) ELSE node_list END, ',');

-- Runs with cost_s, which is 3600 times their cost: of their part within the window, or of all their time.
CREATE OR REPLACE MACRO priced_in_window(source) AS TABLE
    SELECT *, cost_seconds(cpus, gpus, gpu_type, gpu_types, energy_j * coalesce(window_s / nullif(counted_s, 0), 1), window_s,
                           greatest(from_time, selected('since')), least(to_time, selected('until'))) AS cost_s
    FROM query_table(source);

CREATE OR REPLACE MACRO priced_whole(source) AS TABLE
    SELECT *, cost_seconds(cpus, gpus, gpu_type, gpu_types, energy_j, counted_s, from_time, to_time) AS cost_s
    FROM query_table(source);
