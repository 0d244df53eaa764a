-- Irregular runs are those whose job has an interrupted run and another, as what they count for depends
-- on the selection, and those that ran far past their limit. Further runs among them do no harm.
-- This adds those that batch_runs bring about, and gives the files that have them.
-- The ranges of its ids rule out most files. The longest have their own, as 1000 sorts far from 999.
SET VARIABLE batch_ids = (
    SELECT [min(source_id) FILTER (is_long), max(source_id) FILTER (is_long),
            min(source_id) FILTER (NOT is_long), max(source_id) FILTER (NOT is_long)]
    FROM (SELECT source_id, length(source_id) = max(length(source_id)) OVER () AS is_long FROM batch_runs));

CREATE OR REPLACE TEMP TABLE found_ids AS
WITH namesakes AS MATERIALIZED (
    SELECT stored_in, cluster, source_id, is_interrupted(state) AS is_cut
    FROM (FROM every_run WHERE source_id BETWEEN getvariable('batch_ids')[1] AND getvariable('batch_ids')[2]
          UNION ALL
          FROM every_run WHERE source_id BETWEEN getvariable('batch_ids')[3] AND getvariable('batch_ids')[4]
                           AND source_id NOT BETWEEN getvariable('batch_ids')[1] AND getvariable('batch_ids')[2])
    WHERE source_id IN (SELECT source_id FROM batch_runs)
)
FROM (FROM (SELECT stored_in, source_id FROM namesakes WHERE source_id IN (SELECT source_id FROM namesakes WHERE is_cut)
            WINDOW job AS (PARTITION BY cluster, source_id) QUALIFY count(*) OVER job > 1 AND bool_or(is_cut) OVER job)
      UNION
      SELECT stored_in, source_id FROM batch_runs WHERE counted_seconds(elapsed_s, time_limit_s, end_time) < elapsed_s)
ANTI JOIN irregular_ids USING (stored_in, source_id);

INSERT INTO irregular_ids FROM found_ids;

SELECT DISTINCT stored_in FROM found_ids;
