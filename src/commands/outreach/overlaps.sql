-- The time of each person's flagged runs, by the set of rules that flag them.
SELECT "user", rules, sum(elapsed_s::DOUBLE) AS seconds
FROM flagged_runs f JOIN waste_runs r ON r.rowid = f.run GROUP BY ALL;
