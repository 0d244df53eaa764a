-- Runs as waittime_tally.c takes them: with $waiters those whose waits are asked about, and with $holders
-- those that took room from them.
SELECT CASE WHEN $waiters AND in_window(start_time) AND (NOT $cpu OR coalesce(gpus, 0) = 0)
            THEN passes_cutoff(counted_s, state) END AS passes_cutoff,
       CASE $by WHEN 'gpu-type' THEN gpu_type WHEN 'partition' THEN partition WHEN 'account' THEN account
                WHEN 'qos' THEN qos ELSE size_class(CASE WHEN $cpu THEN cpus ELSE gpus END) END AS key,
       CASE WHEN $cpu THEN partition ELSE gpu_type END AS pool,
       hash(coalesce(account, "user")) >> 1 AS owner, hash(qos) >> 1 AS service,
       cpus, gpus, counted_s, submit_time, eligible_time, start_time, from_time,
       CASE WHEN $holders AND elapsed_s > 0 THEN to_time END AS held_until
FROM passing_runs('window_source_runs') WHERE ($cpu OR gpus > 0)
