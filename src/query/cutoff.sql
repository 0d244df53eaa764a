-- A job of unknown state is kept; one of unknown length is not. DuckDB calls a function once for each
-- distinct state, where it would make a comparison for every row.
CREATE OR REPLACE MACRO passes_cutoff(elapsed_s, state) AS
    coalesce(elapsed_s > getvariable('min_elapsed_s'), false)
    AND (getvariable('all_states') OR regexp_full_match(state, 'CANCELLED|FAILED') IS NOT TRUE);

-- The runs that start in the window, and whether each is kept.
CREATE OR REPLACE MACRO cutoff_runs() AS TABLE
    SELECT * REPLACE (counted_s AS elapsed_s), passes_cutoff(elapsed_s, state) AS passes_cutoff
    FROM passing_runs('window_source_runs') WHERE in_window(start_time);

-- The weight and the mean of the known values.
CREATE OR REPLACE MACRO weight_of(value, weight) AS sum(CASE WHEN value IS NOT NULL THEN weight END);

CREATE OR REPLACE MACRO weighted_mean(value, weight) AS sum(value * weight) / nullif(weight_of(value, weight), 0);

CREATE OR REPLACE MACRO gib(bytes) AS bytes / 1073741824;

-- '1', '2', '3-4', '5-8' and so on.
CREATE OR REPLACE MACRO size_class(amount) AS
    CASE WHEN amount <= 2 THEN amount::VARCHAR
         ELSE (1::BIGINT << floor(log2(amount - 1))::BIGINT) + 1 || '-' || (2::BIGINT << floor(log2(amount - 1))::BIGINT) END;

CREATE OR REPLACE MACRO efficiency_class(pct) AS (pct > 10)::INTEGER + (pct > 30)::INTEGER + (pct > 70)::INTEGER;

CREATE OR REPLACE MACRO node_share_pct(held, whole) AS
    CASE WHEN held > whole AND whole > 0 THEN 100 ELSE 100 * (held / nullif(whole, 0)) END;

-- The parts that query/rollups/efficiency.sql adds up: whole runs, or a run once for each type of its GPUs, with that
-- share of its CPUs and memory.
CREATE OR REPLACE MACRO whole_cutoff_runs() AS TABLE
    SELECT *, 1 AS part, NULL::VARCHAR AS type_name FROM cutoff_runs;

CREATE OR REPLACE MACRO typed_cutoff_runs() AS TABLE
    SELECT *, coalesce(share_gpus / nullif(gpus, 0), 1) AS part, CASE WHEN gpus = 0 THEN '(no GPU)' ELSE share_type END AS type_name
    FROM by_gpu_type('cutoff_runs');
