-- What records that lost their end claim beyond their limit, within the window.
SELECT count(*) AS records, coalesce(sum(cpus * overrun_s), 0) / 3600 AS cpu_hours,
       coalesce(sum(passing_gpus(gpus, gpu_types) * overrun_s), 0) / 3600 AS gpu_hours
FROM (SELECT *, run_to(submit_time, start_time, end_time, elapsed_s) AS recorded_end,
             seconds_between(to_time, recorded_end, elapsed_s - counted_s, selected('since'), selected('until')) AS overrun_s
      FROM passing_runs('irregular_source_runs') WHERE counted_s < elapsed_s)
WHERE true
AND from_time < selected('until') -- if until
AND recorded_end > selected('since') -- if since
;
