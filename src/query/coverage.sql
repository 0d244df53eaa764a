-- The time that the runs of each day bear witness to.
SELECT cluster, make_timestamp(min(first_us)) AS since, max(until) AS until, min(first_end) AS first_end,
       min(first_time) AS first_time, bool_or(has_overruns) AS has_overruns
FROM summed('coverage') WHERE true
AND cluster IN selected('clusters') -- if clusters
GROUP BY cluster, day;
