-- Of the runs in idle_spans.sql.
SELECT min("user") AS first_owner, max(start_time + to_seconds(elapsed_s)) AS last_end
FROM flagged_runs f JOIN waste_runs r ON r.rowid = f.run WHERE gpu_rules IS NOT NULL AND start_time IS NOT NULL;
