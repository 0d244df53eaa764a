-- What query/rollups/usage.sql adds up. A part is a run, or a share of one. It has its seconds and their span, its
-- share of the run's CPUs and energy, its GPUs, and whether it counts as a job of its key and of the total.

CREATE OR REPLACE MACRO whole_parts() AS TABLE
    SELECT *, is_last AS counts, is_last AS counts_in_total, window_s AS part_s,
           greatest(from_time, selected('since')) AS part_from, least(to_time, selected('until')) AS part_to,
           1 AS part_of_job, passing_gpus(gpus, gpu_types) AS part_gpus, gpu_type AS part_type, gpu_types AS part_types
    FROM counted_runs;

-- A job with several types counts under each, with that share of its CPUs and energy.
CREATE OR REPLACE MACRO gpu_type_parts(source) AS TABLE
    SELECT * REPLACE (counts_in_total AND share_place = 1 AS counts_in_total,
                      coalesce(share_gpus / nullif(gpus, 0), 1) AS part_of_job, share_gpus AS part_gpus,
                      share_type AS part_type, CASE WHEN false THEN gpu_types END AS part_types),
           CASE WHEN gpus = 0 THEN '(no GPU)' ELSE share_type END AS type_name
    FROM by_gpu_type(source);

-- A job counts on each of its nodes. The history does not say how it was spread, so that is evenly.
CREATE OR REPLACE MACRO node_parts(source) AS TABLE
    SELECT * REPLACE (counts_in_total AND node_place = 1 AS counts_in_total, part_of_job / node_count AS part_of_job,
                      part_gpus / node_count AS part_gpus,
                      [{type: g.type, count: g.count / node_count} FOR g IN part_types] AS part_types),
           coalesce(node_set[node_place], CASE WHEN nodes = 0 THEN '(no node)' END) AS node
    FROM (SELECT *, unnest(range(1, node_count + 1)) AS node_place
          FROM (SELECT *, coalesce(len(node_set), 1) AS node_count
                FROM (SELECT *, nodes_of(node_list) AS node_set FROM query_table(source))));

-- A job counts in each period that it ran in, with the hours that fell into it.
CREATE OR REPLACE MACRO period_parts(source, unit, since, until) AS TABLE
    SELECT * REPLACE (
        counts_in_total AND coalesce(period_start <= part_from, true) AS counts_in_total,
        seconds_between(from_time, to_time, counted_s, greatest(period_start, part_from), least(period_end, part_to)) AS part_s,
        greatest(period_start, part_from) AS part_from, least(period_end, part_to) AS part_to)
    FROM (SELECT *, greatest(make_timestamp(epoch_us(part_to) - 1), part_from) AS last_time FROM query_table(source))
    LEFT JOIN calendar(unit, since, until) ON period_start <= last_time AND period_end > part_from;
