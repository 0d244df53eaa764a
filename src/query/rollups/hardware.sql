-- The most that a job held on one node, and its smallest GPU.
SELECT THE_KEYS, partition, gpu_type, max(cpus // nodes) AS cpus, max(mem_bytes // nodes) AS mem_bytes,
       max(gpus // nodes) AS gpus, min(gpu_mem_bytes // gpus) AS gpu_bytes
FROM started_runs WHERE gpu_types IS NULL GROUP BY ALL
