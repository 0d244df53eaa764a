-- The waits that count, read once for all of the report's tables. A start before the submission is no wait at all.
-- Keeping the order of the files would double the time.
SET preserve_insertion_order = false;

CREATE TEMP TABLE waits AS
SELECT passes_cutoff, cpus::DOUBLE AS cpus, gpus::DOUBLE AS gpus, elapsed_s,
       CASE WHEN passes_cutoff AND wait_s >= 0 THEN wait_s::DOUBLE END AS wait_s,
       CASE $by WHEN 'gpu-type' THEN gpu_type WHEN 'partition' THEN partition WHEN 'account' THEN account
                WHEN 'qos' THEN qos ELSE size_class(CASE WHEN $cpu THEN cpus ELSE gpus END) END AS key,
       epoch_us(start_time) // 1000000 AS start_s,
       CASE WHEN eligible_time < start_time THEN (epoch_us(start_time) - epoch_us(greatest(eligible_time, submit_time))) // 1000000
            WHEN eligible_time IS NOT NULL THEN 0 END AS eligible_s,
       CASE WHEN $cpu THEN partition ELSE gpu_type END AS pool, hash(coalesce(account, "user")) AS owner, hash(qos) AS service
FROM cutoff_runs WHERE CASE WHEN $cpu THEN coalesce(gpus, 0) = 0 ELSE gpus > 0 END;
