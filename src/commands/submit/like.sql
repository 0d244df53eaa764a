-- The user's latest runs that are like $like: those of that name or, for a job id, of that job's
-- name. A name that the scheduler made up says nothing, so then only the job itself counts.
WITH own AS MATERIALIZED (
    SELECT id, name, state, start_time, elapsed_s, nodes, cpus, gpus, mem_bytes, mem_used_bytes,
           gpu_mem_bytes, gpu_mem_used_bytes,
           id = $like OR source_id = $like OR starts_with(id, $like || '_') OR starts_with(id, $like || '.') AS named
    FROM filtered_runs
), model AS (
    SELECT arg_max(name, coalesce(start_time, '-infinity')) AS name, count(*) > 0 AS by_id FROM own WHERE named
)
SELECT own.name, model.by_id, state, elapsed_s,
       cpus // greatest(nodes, 1) AS cpus,
       gpus // greatest(nodes, 1) AS gpus,
       mem_bytes // greatest(nodes, 1) AS mem_bytes,
       mem_used_bytes // greatest(nodes, 1) AS mem_used_bytes,
       gpu_mem_bytes // nullif(gpus, 0) AS gpu_mem_bytes,
       gpu_mem_used_bytes // nullif(gpus, 0) AS gpu_mem_used_bytes
FROM own, model
WHERE state IN ('COMPLETED', 'TIMEOUT', 'OUT_OF_MEMORY')
  AND CASE WHEN NOT model.by_id THEN own.name = $like
           ELSE named OR (own.name = model.name
                          AND own.name NOT IN ('wrap', 'bash', 'sh', 'sbatch', 'interactive', 'python', 'python3')) END
ORDER BY named DESC NULLS LAST, start_time DESC NULLS LAST
LIMIT $most;
