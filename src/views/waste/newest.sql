-- The last moment of which the history has a record.
SELECT max(to_time) AS newest FROM all_runs;
