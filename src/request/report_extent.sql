SELECT count(*) AS runs, min(from_time) AS first_time, max(to_time) AS last_time FROM all_runs;
