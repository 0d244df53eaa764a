-- The files that may have a job for search_jobs.sql, in the order of their claim to its first rows.
SELECT stored_in, bool_or($text BETWEEN first_id AND last_id) AS may_be_exact, max(last_submit) AS last_submit
FROM (THE_ROWS)
GROUP BY stored_in
HAVING bool_or(contains(names, lower($text)) OR $text BETWEEN left(first_id, len($text)) AND last_id)
ORDER BY may_be_exact DESC, 3 DESC NULLS LAST;
