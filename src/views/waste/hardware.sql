-- The largest node of each partition and GPU type. Where nodes were never recorded, the most that
-- any job held on one node proves that such a node exists.
CREATE OR REPLACE TABLE hardware AS
SELECT cluster, partition, gpu_type, max(node_cpus) AS node_cpus, max(node_mem_gib) AS node_mem_gib,
       max(node_gpus) AS node_gpus, min(gpu_gib) AS gpu_gib,
       max(cores_per_gpu) AS cores_per_gpu, max(mem_gib_per_gpu) AS mem_gib_per_gpu
FROM (
    SELECT cluster, partition, gpu_type, max(cpus // nodes) AS node_cpus, max(mem_bytes // nodes) / 2 ^ 30 AS node_mem_gib,
           max(gpus // nodes) AS node_gpus, min(gpu_mem_bytes // gpus) / 2 ^ 30 AS gpu_gib
    FROM started_runs WHERE nodes > 0 AND gpu_types IS NULL GROUP BY ALL
    UNION ALL BY NAME
    SELECT cluster, unnest(string_split(coalesce(partitions, ''), ',')) AS partition, gpu_type,
           cpus AS node_cpus, mem_bytes / 2 ^ 30 AS node_mem_gib, gpus AS node_gpus,
           cpus / nullif(gpus, 0) AS cores_per_gpu, mem_bytes / 2 ^ 30 / nullif(gpus, 0) AS mem_gib_per_gpu
    FROM node_shapes WHERE true
      AND last_seen >= selected('since') -- if since
)
GROUP BY ALL;

-- The same by partition alone, and for nodes with GPUs by partition and type; a job's partition
-- may have nodes of several types where the job's own is not recorded.
CREATE OR REPLACE VIEW partition_nodes AS
    SELECT cluster, partition, max(node_cpus) AS node_cpus, max(node_mem_gib) AS node_mem_gib
    FROM hardware GROUP BY ALL;

CREATE OR REPLACE VIEW gpu_nodes AS
    SELECT cluster, partition, gpu_type, node_gpus, cores_per_gpu, mem_gib_per_gpu FROM hardware WHERE gpu_type IS NOT NULL
    UNION ALL
    SELECT cluster, partition, NULL, min(node_gpus), max(cores_per_gpu), max(mem_gib_per_gpu)
    FROM hardware WHERE node_gpus > 0 GROUP BY cluster, partition;

-- The smallest type of GPU that has NEEDED_GIB, if it is smaller than what was held.
CREATE OR REPLACE MACRO smaller_gpu(in_cluster, needed_gib, held_gib) AS (
    SELECT first(h.gpu_type ORDER BY h.gpu_gib, h.gpu_type) FROM (SELECT DISTINCT cluster, gpu_type, gpu_gib FROM hardware) h
    WHERE h.cluster IS NOT DISTINCT FROM in_cluster AND h.gpu_gib >= needed_gib AND h.gpu_gib < 0.9 * held_gib);
