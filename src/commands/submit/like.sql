-- The user's latest runs that are like $like: those of that name or, for a job id, of that job's
-- name. A name in $made_up says nothing, so then only the job itself counts.
CREATE TEMP TABLE model AS
SELECT arg_max(name, coalesce(start_time, '-infinity')) AS model_name, count(*) > 0 AS by_id FROM filtered_runs
WHERE id = $like OR source_id = $like OR starts_with(id, $like || '_') OR starts_with(id, $like || '.');

CREATE TEMP TABLE alike_runs AS
SELECT *, id = $like OR source_id = $like OR starts_with(id, $like || '_') OR starts_with(id, $like || '.') AS named
FROM filtered_runs, model
WHERE state IN ('COMPLETED', 'TIMEOUT', 'OUT_OF_MEMORY')
  AND CASE WHEN by_id THEN named OR (name = model_name AND NOT list_contains($made_up, name)) ELSE name = $like END
ORDER BY named DESC NULLS LAST, start_time DESC NULLS LAST
LIMIT $most;

FROM model;
