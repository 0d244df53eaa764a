-- A request is sized for the hungriest job that makes it, so one such job spares the others.
SELECT DISTINCT "user", (mem_bytes / 2 ^ 30)::FLOAT AS request FROM started_runs
WHERE mem_bytes >= $unused_gib * 2 ^ 30 AND (100 * mem_used_bytes::DOUBLE / mem_bytes >= $mem_pct OR state = 'OUT_OF_MEMORY')
