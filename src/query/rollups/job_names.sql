-- Enough to tell which files a search for jobs need not open.
SELECT THE_KEYS, string_agg(DISTINCT lower(name), ' ') AS names, min(id) AS first_id, max(id) AS last_id,
       max(submit_time) AS last_submit
FROM filtered_runs GROUP BY ALL
