-- Those whose first job that passes the filters came at $since or later, and the first of all as the row without a user.
SELECT "user", min(coalesce(submit_time, start_time)) AS first_time FROM filtered_runs WHERE "user" IS NOT NULL
GROUP BY ROLLUP ("user") HAVING "user" IS NULL OR first_time >= $since
ORDER BY "user" NULLS FIRST;
