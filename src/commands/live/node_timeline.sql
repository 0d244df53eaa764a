-- The GPU and CPU seconds of runs_on_node in each interval of $step seconds.
SELECT since, coalesce(sum(gpus * seconds / nodes), 0) AS gpu_s, coalesce(sum(cpus * seconds / nodes), 0) AS cpu_s
FROM (SELECT *, least(began + elapsed_s, since + $step, $until) - greatest(began, since) AS seconds
      FROM range($since, $until, $step) intervals(since)
      LEFT JOIN (SELECT *, epoch(start_time)::BIGINT AS began FROM runs_on_node)
          ON began < since + $step AND began + elapsed_s > since)
GROUP BY since ORDER BY since;
