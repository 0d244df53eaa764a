-- Hours by account.
SELECT *, 100 * cpu_hours / nullif(sum(cpu_hours) OVER (PARTITION BY passes_cutoff), 0) AS share_pct,
       100 * gpu_hours / nullif(sum(gpu_hours) OVER (PARTITION BY passes_cutoff), 0) AS gpu_share_pct
FROM (SELECT passes_cutoff, account, sum(jobs)::BIGINT AS jobs, sum(cpu_s) / 3600 AS cpu_hours,
             sum(gpu_s) / 3600 AS gpu_hours, sum(cost_s) / 3600 AS cost
      FROM summed('groups') GROUP BY passes_cutoff, account)
ORDER BY cpu_hours DESC NULLS LAST, gpu_hours DESC NULLS LAST, account;
