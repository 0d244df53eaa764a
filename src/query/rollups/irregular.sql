-- Irregular runs are those whose job has an interrupted run and another, as what they count for depends
-- on the selection, and those that ran far past their limit. Further runs among them do no harm.
-- This adds those that batch_runs bring about, and gives the files that have them.
SET VARIABLE batch_ids = (SELECT [min(source_id), max(source_id)] FROM batch_runs);

CREATE OR REPLACE TEMP TABLE found_ids AS
WITH namesakes AS MATERIALIZED (
    SELECT stored_in, cluster, source_id, is_interrupted(state) AS is_cut FROM every_run
    WHERE source_id BETWEEN getvariable('batch_ids')[1] AND getvariable('batch_ids')[2]
      AND source_id IN (SELECT source_id FROM batch_runs)
)
FROM (FROM (SELECT stored_in, source_id FROM namesakes WHERE source_id IN (SELECT source_id FROM namesakes WHERE is_cut)
            WINDOW job AS (PARTITION BY cluster, source_id) QUALIFY count(*) OVER job > 1 AND bool_or(is_cut) OVER job)
      UNION
      SELECT stored_in, source_id FROM batch_runs WHERE counted_seconds(elapsed_s, time_limit_s, end_time) < elapsed_s)
ANTI JOIN irregular_ids USING (stored_in, source_id);

INSERT INTO irregular_ids FROM found_ids;

SELECT DISTINCT stored_in FROM found_ids;
