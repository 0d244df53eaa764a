SELECT THE_KEYS, partition, gpu_type, count(*) AS runs FROM runs GROUP BY ALL
