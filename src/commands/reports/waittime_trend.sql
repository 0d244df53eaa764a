-- Waits by the period in which they ended. $starts has the periods' starts, which lie about $period_s
-- apart, so that a guess at a time's period is off by one at most.
SET VARIABLE starts = $starts::BIGINT[];

SELECT getvariable('starts')[place] AS time, jobs, mean_h, quantiles[1] / 3600 AS median_h, quantiles[2] / 3600 AS p90_h
FROM (SELECT guess + (start_s >= getvariable('starts')[guess + 1])::INTEGER - (start_s < getvariable('starts')[guess])::INTEGER AS place,
             count(*) AS jobs, avg(wait_s) / 3600 AS mean_h, quantile_cont(wait_s, [0.5, 0.9]) AS quantiles
      FROM (SELECT *, least((start_s - getvariable('starts')[1]) // $period_s + 1, len(getvariable('starts')) - 1) AS guess
            FROM waits WHERE wait_s IS NOT NULL AND start_s >= getvariable('starts')[1] AND start_s < getvariable('starts')[-1])
      GROUP BY place)
ORDER BY time;
