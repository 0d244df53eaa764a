-- Failures as `report outcomes` counts them, and waits as `report waittime` does: of GPU jobs, or of all
-- where no job had GPUs.
SELECT * EXCLUDE (waits), waits[1] / 3600 AS median_wait_h, waits[2] / 3600 AS p90_wait_h FROM (
    SELECT count(*) FILTER (is_last AND has_failed) AS failed_jobs,
           100 * failed_jobs / nullif(count(*) FILTER (is_last AND final_state NOT IN ('PENDING', 'RUNNING', 'SUSPENDED')), 0) AS failed_pct,
           CASE WHEN count(gpus) > 0 THEN coalesce(sum(summable(passing_gpus(gpus, gpu_types) * window_s)) FILTER (has_failed), 0) / 3600 END AS failed_gpu_hours,
           CASE WHEN bool_or(gpus > 0) THEN quantile_cont(kept_wait_s, [0.5, 0.9]) FILTER (gpus > 0)
                ELSE quantile_cont(kept_wait_s, [0.5, 0.9]) END AS waits
    FROM (SELECT *, final_state IN ('FAILED', 'NODE_FAIL', 'BOOT_FAIL', 'OUT_OF_MEMORY') AS has_failed,
                 CASE WHEN in_window(start_time) AND passes_cutoff(counted_s, state) AND wait_s >= 0 THEN wait_s::DOUBLE END AS kept_wait_s
          FROM counted_runs));
