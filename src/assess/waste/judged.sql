-- The runs that rules may judge. One that is still going, or whose node failed, says nothing about its owner.
-- Prices are taken over a long time, as cost_seconds() rounds.
SELECT *, cost_seconds(NULL::BIGINT, gpus, gpu_type, gpu_types, NULL::DOUBLE, 1e6, from_time, to_time) / 1e6 / nullif(gpus, 0) AS gpu_price,
       cost_seconds(1, NULL::BIGINT, gpu_type, gpu_types, NULL::DOUBLE, 1e6, from_time, to_time) / 1e6 AS cpu_price
FROM started_runs
WHERE elapsed_s > $min_elapsed_s AND elapsed_s < 2147483647 AND "user" IS NOT NULL
  AND regexp_full_match(state, 'PENDING|RUNNING|SUSPENDED|CONFIGURING|COMPLETING|NODE_FAIL|BOOT_FAIL') IS NOT TRUE
  AND start_time + to_seconds(elapsed_s) <= $known_until -- if known_until
