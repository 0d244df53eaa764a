-- The latest jobs whose id starts with $text, or whose name contains it.
SELECT id, concat_ws(', ', name, "user", state) AS detail, CASE WHEN id <> $text THEN submit_time END AS submit_time
FROM runs r WHERE starts_with(id, $text) OR contains(lower(name), lower($text))
ORDER BY id = $text DESC, r.submit_time DESC, id LIMIT $most_jobs;
