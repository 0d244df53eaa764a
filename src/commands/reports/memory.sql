-- GPU jobs by whole GiB of GPU memory, those of the busiest users apart from the rest.
WITH sums AS MATERIALIZED (
    SELECT passes_cutoff, "user",
           ceil(gib(CASE $measure WHEN 'used' THEN whole_gpu_mem_used_bytes WHEN 'allocated' THEN gpu_mem_bytes
                                  ELSE req_gpu_mem_bytes::DOUBLE * gpus END)) AS gib, count(*) AS jobs, sum(cpu_hours) AS cpu_hours, sum(gpu_hours) AS gpu_hours
    FROM cutoff_runs WHERE gpus > 0
    AND coalesce(array_id, array_task) IS NOT NULL -- if array
    GROUP BY ALL
), busiest AS (
    SELECT "user" FROM sums WHERE passes_cutoff AND "user" IS NOT NULL GROUP BY "user"
    QUALIFY row_number() OVER (ORDER BY sum(jobs) DESC, "user") <= ceil(count(*) OVER () * $top_pct / 100)
)
SELECT passes_cutoff, gib, coalesce("user" IN (FROM busiest), false) AS is_top, (SELECT count(*) FROM busiest) AS top_users,
       sum(jobs) AS jobs, sum(cpu_hours) AS cpu_hours, sum(gpu_hours) AS gpu_hours
FROM sums GROUP BY passes_cutoff, gib, is_top;
