-- The partitions and types of GPU whose name contains $text.
WITH places AS MATERIALIZED (
    SELECT partition, gpu_type, sum(runs) AS runs FROM summed('places') GROUP BY ALL
)
SELECT kind, name, sum(runs)::BIGINT AS runs
FROM (SELECT 'partition' AS kind, unnest(string_split(partition, ',')) AS name, runs FROM places
      UNION ALL SELECT 'gpu_type', gpu_type, runs FROM places)
WHERE contains(lower(name), lower($text)) GROUP BY ALL ORDER BY kind DESC;
