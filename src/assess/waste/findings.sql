-- One row for each person and rule, the most harmful first.
WITH by_account AS (
    SELECT f.rule, "user", account, count(DISTINCT job) AS jobs,
           count(DISTINCT job) FILTER (interactive) AS interactive_jobs,
           jobs - interactive_jobs - count(DISTINCT job) FILTER (interactive IS NULL) AS batch_jobs,
           sum(gpus::DOUBLE * elapsed_s) / 3600 AS gpu_hours, sum(cpus::DOUBLE * elapsed_s) / 3600 AS cpu_hours,
           sum(wasted_gpu_hours) AS wasted_gpu_hours, sum(wasted_cpu_hours) AS wasted_cpu_hours,
           sum(wasted_gib_hours) AS wasted_gib_hours,
           sum(CASE WHEN wasted_gpu_hours = 0 THEN 0 ELSE wasted_gpu_hours * c.share END) AS contended_gpu_hours,
           sum(measure * elapsed_s) AS weighed, sum(elapsed_s::DOUBLE) AS seconds, max(COLUMNS('(needed_.*)')) AS '\1',
           histogram(nullif(needed_gpus, 0)) AS gpu_needs, max(gpus) AS gpus, max(gpu_mem_gib / gpus) AS gpu_gib, max(cluster) AS cluster, max(scheduler) AS scheduler,
           max(start_time) AS last_start
    FROM flagged f JOIN waste_runs r ON r.rowid = f.run LEFT JOIN contention c ON c.run = f.run
    GROUP BY f.rule, "user", account
), by_rule AS (
    SELECT rule, "user", array_to_string(list_transform(list_sort(list((-coalesce(gpu_hours, 0), account))), lambda a: a[2]), ',') AS account,
           sum(jobs) AS jobs, sum(batch_jobs) AS batch_jobs, sum(interactive_jobs) AS interactive_jobs,
           sum(COLUMNS('(.*_hours)')) AS '\1', sum(weighed) / sum(seconds) AS measure, max(COLUMNS('(needed_.*)')) AS '\1',
           list_max(flatten(list([[need.value::BIGINT, need.key] FOR need IN map_entries(gpu_needs)])))[2] AS usual_gpus,
           max(gpus) AS gpus, max(gpu_gib) AS gpu_gib, max(cluster) AS cluster, max(scheduler) AS scheduler,
           max(last_start) AS last_start
    FROM by_account GROUP BY rule, "user"
)
SELECT f.* REPLACE (nullif(account, '') AS account),
       CASE WHEN contended_gpu_hours IS NOT NULL THEN coalesce(b.people, 0) END AS people_waiting,
       smaller_gpu(f.cluster, f.needed_gpu_gib, f.gpu_gib) AS smaller_gpu
FROM by_rule f LEFT JOIN blocked b USING (rule, "user")
ORDER BY contended_gpu_hours DESC NULLS LAST, wasted_gpu_hours DESC NULLS LAST, wasted_cpu_hours DESC NULLS LAST,
         wasted_gib_hours DESC NULLS LAST, "user", rule;
