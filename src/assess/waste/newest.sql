-- The last moment, up to the present, of which the history has a record.
SELECT max(least(to_time, $now)) AS newest FROM all_runs WHERE from_time <= $now;
