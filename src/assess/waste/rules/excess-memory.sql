-- A request is sized for the hungriest job that makes it, so one such job spares the others.
WITH needed_requests AS (
    SELECT DISTINCT "user", mem_bytes / 2 ^ 30 AS mem_gib FROM started_runs
    WHERE mem_bytes >= $unused_gib * 2 ^ 30 AND (100 * mem_used_bytes::DOUBLE / mem_bytes >= $mem_pct OR state = 'OUT_OF_MEMORY')
)
SELECT run, 100 * mem_used_gib / mem_gib AS measure,
       (mem_gib - mem_used_gib) * hours AS wasted_gib_hours
FROM judged_runs ANTI JOIN needed_requests USING ("user", mem_gib)
WHERE 100 * mem_used_gib / mem_gib < $mem_pct AND mem_gib - mem_used_gib >= $unused_gib
  -- Every node gets the same memory, so one full node needs it all.
  AND (nodes > 1 AND needed_mem_gib::BIGINT * nodes >= mem_gib) IS NOT TRUE
