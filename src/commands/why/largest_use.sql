-- The name under which a user's jobs took most.
SELECT name, count(*) AS jobs, coalesce(sum(gpu_hours), 0) AS gpu_hours, coalesce(sum(cpu_hours), 0) AS cpu_hours
FROM runs
WHERE name IS NOT NULL
GROUP BY name
ORDER BY 3 DESC, 4 DESC, name
LIMIT 1;
