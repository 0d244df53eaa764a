-- A limit is sized for the longest job that has it, so one such job spares the others.
SELECT DISTINCT "user", time_limit_s::FLOAT AS request FROM started_runs
WHERE time_limit_s >= 3600 * $unused_hours AND 100 * elapsed_s::DOUBLE >= $time_pct * time_limit_s
