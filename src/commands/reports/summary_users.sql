-- Those whose first job that passes the filters came at $since or later, and the first of all as the row without a user.
SELECT "user", min(p.first_time) AS first_time FROM summed('people') p WHERE "user" IS NOT NULL
GROUP BY ROLLUP ("user") HAVING "user" IS NULL OR min(p.first_time) >= $since
ORDER BY "user" NULLS FIRST;
