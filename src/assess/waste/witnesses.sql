-- A history of one person's jobs, or one without times of submission, cannot show who waited.
SELECT count(*) >= 2 AS has_witnesses
FROM (SELECT DISTINCT "user" FROM runs WHERE submit_time IS NOT NULL AND "user" IS NOT NULL LIMIT 2);
