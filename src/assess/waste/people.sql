-- Each person's flagged jobs, counted once however many rules flag them; the most harmful first.
SELECT "user", array_to_string(list_sort(list(DISTINCT account)), ',') AS account, sum(jobs) AS jobs,
       sum(batch_jobs) AS batch_jobs, sum(interactive_jobs) AS interactive_jobs, sum(COLUMNS('(.*_hours)')) AS '\1',
       CASE WHEN sum(contended_gpu_hours) IS NOT NULL THEN coalesce(max(b.people), 0) END AS people_waiting,
       max(last_start) AS last_start
FROM account_waste LEFT JOIN (FROM blocked WHERE rule IS NULL) b USING ("user")
GROUP BY "user"
ORDER BY sum(contended_gpu_hours) DESC NULLS LAST, sum(wasted_gpu_hours) DESC NULLS LAST,
         sum(wasted_cpu_hours) DESC NULLS LAST, "user";
