-- The nodes that jobs of each partition and GPU type can get. Where nodes were never recorded, the
-- most that any job held on one node proves that such a node exists. The shares for each GPU come
-- only from recorded nodes. Where several kinds of node may be meant, the mildest verdict follows.
WITH held AS (
    SELECT cluster, partition, gpu_type, max(cpus) AS cpus, max(mem_bytes) AS mem_bytes, max(gpus) AS gpus,
           min(gpu_bytes) / 2 ^ 30 AS gpu_gib
    FROM summed('hardware') GROUP BY ALL
), recorded AS (
    SELECT DISTINCT cluster, string_split(partitions, ',') AS partitions, lower(gpu_type) AS gpu_type, cpus, mem_bytes,
                    nullif(gpus, 0) AS gpus
    FROM node_shapes WHERE true
    AND coalesce(last_seen >= selected('since'), true) -- if since
)
SELECT h.cluster, h.partition, h.gpu_type, h.gpu_gib,
       greatest(h.cpus, max(n.cpus)) AS node_cpus, greatest(h.mem_bytes, max(n.mem_bytes)) / 2 ^ 30 AS node_mem_gib,
       greatest(h.gpus, CASE WHEN h.gpu_type IS NULL THEN min(n.gpus) ELSE max(n.gpus) END) AS node_gpus,
       max(n.cpus / n.gpus) AS cores_per_gpu, max(n.mem_bytes / n.gpus) / 2 ^ 30 AS mem_gib_per_gpu
FROM held h LEFT JOIN recorded n
    ON coalesce(n.cluster = h.cluster, true) AND coalesce(n.gpu_type = lower(h.gpu_type), h.gpu_type IS NULL)
   AND coalesce(list_contains(n.partitions, h.partition), (n.gpus IS NULL) = coalesce(h.gpus = 0, true))
GROUP BY h.cluster, h.partition, h.gpu_type, h.gpu_gib, h.cpus, h.mem_bytes, h.gpus
ORDER BY h.gpu_gib, h.gpu_type
