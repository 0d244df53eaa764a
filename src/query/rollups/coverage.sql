-- The time that the runs of each day bear witness to. A job may be held for months, so only the
-- end of a long wait does.
SELECT THE_KEYS, since_us // 86400000000 AS day, min(since_us) AS first_us, max(to_time) AS until, min(to_time) AS first_end,
       min(from_time) AS first_time, bool_or(counted_s < elapsed_s) AS has_overruns
FROM (SELECT *, greatest(epoch_us(least(submit_time, from_time)),
                         epoch_us(CASE WHEN elapsed_s > 0 THEN from_time ELSE to_time END) - $longest_wait_s * 1000000) AS since_us
      FROM site_runs)
GROUP BY ALL
