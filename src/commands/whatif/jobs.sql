-- The runs that waited or ran in the window, each from when it was eligible.
CREATE OR REPLACE MACRO arrivals() AS TABLE
    FROM (SELECT *, least(coalesce(eligible_time, submit_time, from_time), start_time) AS arrival
          FROM passing_runs('window_source_runs'))
    WHERE coalesce(arrival < selected('until'), selected('until') IS NULL)
      AND coalesce(to_time > selected('since') OR arrival >= selected('since'), selected('since') IS NULL);

-- Those with what a replay needs of them. The ones that ran as the window opened come first.
CREATE OR REPLACE MACRO replay_runs() AS TABLE
    WITH roamers AS (
        -- Accounting may drop the type of GPU that a job named. A job that shows none took any, then, only if
        -- its owner's such jobs got several types, or if other jobs show the type that it got.
        SELECT "user", partition FROM arrivals() WHERE req_gpus > 0 AND req_gpu_type IS NULL
        GROUP BY ALL HAVING count(DISTINCT coalesce(gpu_type, '')) > 1
    ), named_types AS (
        SELECT DISTINCT req_gpu_type AS named_type FROM arrivals()
    ), throttles AS (
        SELECT array_id, max(array_throttle) AS throttle FROM arrivals() WHERE array_throttle > 0 GROUP BY ALL
    )
    SELECT r."user", account, qos, r.partition, constraints, gpu_type, nodes, cpus, mem_bytes, gpus, tasks,
           arrival, r.start_time, time_limit_s, throttle, r.array_id, counted_s AS elapsed_s,
           coalesce(eligible_time, submit_time) IS NOT NULL AS knows_arrival,
           gpu_types IS NOT NULL AS has_several_types,
           req_gpus > 0 AND req_gpu_type IS NULL AS names_no_type, coalesce(roamers.user, named_type) IS NOT NULL AS roams,
           CASE WHEN r.start_time < selected('since') THEN node_list END AS node_list,
           node_share, gpu_share, cpu_share, mem_share, length_share, lean_limit_s
    FROM arrivals() r
    LEFT JOIN roamers ON roamers.user = r.user AND roamers.partition IS NOT DISTINCT FROM r.partition
    LEFT JOIN named_types ON named_type = r.gpu_type
    LEFT JOIN throttles ON throttles.array_id = r.array_id
    LEFT JOIN lean_runs l ON l.id = r.id AND l.start_time = r.start_time AND l.cluster IS NOT DISTINCT FROM r.cluster
    ORDER BY coalesce(r.start_time < selected('since'), false) DESC, arrival, job_number, r.id;
