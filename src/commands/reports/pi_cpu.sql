SELECT CASE WHEN $aggregate THEN '(all)' ELSE "user" END AS "user", count(*) AS jobs,
       sum(r.cpu_hours) AS cpu_hours, 100 * sum(r.cpu_hours) / nullif($all_cpu_hours, 0) AS share_pct,
       median(cpus::DOUBLE) AS median_cpus, max(cpus) AS max_cpus, median(wait_h) AS median_wait_h
FROM group_runs r WHERE passes_cutoff
GROUP BY 1 ORDER BY cpu_hours DESC NULLS LAST, 1;
