-- The names in the history that contain $text, with the jobs that have them, and the latest jobs
-- whose id or name does.
WITH names AS (
    SELECT "user", account, partition, gpu_type, count(*) AS jobs FROM runs
    WHERE $wants_names GROUP BY ALL
), kinds AS (
    SELECT 'user' AS kind, "user" AS name, jobs FROM names
    UNION ALL SELECT 'account', account, jobs FROM names
    UNION ALL SELECT 'partition', unnest(string_split(partition, ',')), jobs FROM names
    UNION ALL SELECT 'gpu_type', gpu_type, jobs FROM names
), latest_jobs AS (
    SELECT id, name, "user", state FROM runs
    WHERE $wants_jobs AND (starts_with(id, $text::VARCHAR) OR contains(lower(name), lower($text::VARCHAR)))
    ORDER BY id = $text::VARCHAR DESC, submit_time DESC, id LIMIT $most_jobs
)
(SELECT kind, name, NULL::VARCHAR AS detail FROM kinds
 WHERE contains(lower(name), lower($text::VARCHAR)) GROUP BY kind, name ORDER BY sum(jobs) DESC, name)
UNION ALL
SELECT 'job', id, concat_ws(', ', name, "user", state) FROM latest_jobs;
