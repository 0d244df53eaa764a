-- The days (in UTC) on which a job was submitted, started or ended.
SELECT DISTINCT * EXCLUDE (submitted, started, ended), unnest([submitted, started, ended]) AS day
FROM (SELECT DISTINCT THE_KEYS, submit_time::DATE AS submitted, start_time::DATE AS started, end_time::DATE AS ended
      FROM filtered_runs)
