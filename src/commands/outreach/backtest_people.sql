-- Windows overlap, so several mails may tell of one run; it counts once.
WITH each_run AS (
    SELECT "user", job, max(COLUMNS('(.*_hours)')) AS '\1' FROM replayed_runs GROUP BY "user", job, start_time
), at_stake AS (
    SELECT "user", count(DISTINCT job) AS jobs, sum(COLUMNS('(.*_hours)')) AS '\1' FROM each_run GROUP BY "user"
), mailed AS (
    SELECT "user", count(*) AS mails, min(time) AS first_mail, max(time) AS last_mail,
           array_to_string(list_sort(list_distinct(flatten(list(string_split(rules, ','))))), ',') AS rules
    FROM replayed_mails GROUP BY "user"
)
FROM mailed JOIN at_stake USING ("user")
ORDER BY contended_gpu_hours DESC NULLS LAST, wasted_gpu_hours DESC NULLS LAST, wasted_cpu_hours DESC NULLS LAST, "user";
