-- Stretches of whole days (in UTC) in which no job of a cluster was submitted, started or ended.
-- Long jobs that reach across a hole in the records would hide it, so running does not count.
WITH days AS (
    SELECT DISTINCT cluster, day FROM summed('active_days')
), neighbours AS (
    SELECT cluster, day, lead(day) OVER (PARTITION BY cluster ORDER BY day) AS next_day FROM days WHERE day IS NOT NULL
)
SELECT cluster, (day + 1)::TIMESTAMP AS since, next_day::TIMESTAMP AS until
FROM neighbours
WHERE next_day - day > $least_days
ORDER BY cluster, day;
