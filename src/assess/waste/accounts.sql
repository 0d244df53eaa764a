-- Each person's flagged jobs in each account, counted once however many rules flag them.
CREATE OR REPLACE TABLE account_waste AS
SELECT "user", account, bit_or(rules) AS rules, count(DISTINCT job) AS jobs,
       count(DISTINCT job) FILTER (interactive) AS interactive_jobs,
       jobs - interactive_jobs - count(DISTINCT job) FILTER (interactive IS NULL) AS batch_jobs,
       sum(gpus::DOUBLE * elapsed_s) / 3600 AS gpu_hours, sum(cpus::DOUBLE * elapsed_s) / 3600 AS cpu_hours,
       sum(wasted_gpu_hours) AS wasted_gpu_hours, sum(wasted_cpu_hours) AS wasted_cpu_hours,
       sum(CASE WHEN wasted_gpu_hours = 0 THEN 0 ELSE wasted_gpu_hours * c.share END) AS contended_gpu_hours,
       max(start_time) AS last_start
FROM flagged_runs f JOIN waste_runs r ON r.rowid = f.run LEFT JOIN contention c ON c.run = f.run
GROUP BY "user", account;
