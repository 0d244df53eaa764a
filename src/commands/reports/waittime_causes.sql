-- What the waits went on. The history has no reasons, so these follow from what else happened:
--   held     from submission until the job became eligible
--   no room  its pool, a type of GPU or a partition, was nearly full halfway through the rest
--   at a cap the pool had room, and the job began just as one of the same account or QoS ended
-- Time is counted in slices of $slice_s from $first_s.
WITH holders AS (
    SELECT CASE WHEN $cpu THEN partition ELSE gpu_type END AS pool, CASE WHEN $cpu THEN cpus ELSE gpus END AS amount,
           epoch_us(from_time) // 1000000 AS from_s, epoch_us(to_time) // 1000000 AS to_s,
           hash(coalesce(account, "user")) AS owner, hash(qos) AS service
    FROM site_runs WHERE elapsed_s > 0 AND to_time IS NOT NULL AND ($cpu OR gpus > 0)
), changes AS (
    SELECT pool, greatest((CASE edge WHEN 0 THEN from_s ELSE to_s END - $first_s + $slice_s - 1) // $slice_s, 0) AS slice,
           sum(CASE edge WHEN 0 THEN amount ELSE -amount END) AS held, 0 AS open
    FROM holders, range(2) edges(edge) GROUP BY pool, slice
    UNION ALL
    SELECT gpu_type, greatest((epoch_us(CASE edge WHEN 0 THEN since ELSE until END) // 1000000 - $first_s + $slice_s - 1) // $slice_s, 0),
           0, CASE WHEN (edge = 0) = (is_down OR is_reserved) THEN -gpus ELSE gpus END
    FROM capacity_spans, range(2) edges(edge) WHERE NOT $cpu
), levels AS (
    SELECT pool, slice, sum(sum(held)) OVER so_far::DOUBLE AS held, sum(sum(open)) OVER so_far::DOUBLE AS open,
           lead(slice) OVER so_far AS next_slice
    FROM changes GROUP BY pool, slice WINDOW so_far AS (PARTITION BY pool ORDER BY slice)
), room AS (
    -- Where the nodes are not known, the pool is at least as large as the most that was ever held of it.
    SELECT pool, unnest(range(slice, least(next_slice, $slices + 1))) AS slice, held, size
    FROM (SELECT *, CASE WHEN open > 0 THEN open ELSE max(held) OVER (PARTITION BY pool) END AS size FROM levels)
), queued AS (
    SELECT key, owner, service, start_s, wait_s, eligible_s, coalesce(eligible_s, wait_s) AS queued_s,
           size - held < CASE WHEN $cpu THEN cpus ELSE gpus END OR held >= $full_share * size AS is_full
    FROM waits w LEFT JOIN room r
      ON r.pool IS NOT DISTINCT FROM w.pool AND r.slice = greatest((start_s - coalesce(eligible_s, wait_s)::BIGINT // 2 - $first_s) // $slice_s, 0)
    WHERE wait_s > 0
), own_qos AS (
    -- A QoS that most jobs have ends one at any time, which shows nothing.
    SELECT service FROM holders GROUP BY service HAVING count(DISTINCT owner) <= 3
), releases AS (
    SELECT unnest([owner, CASE WHEN service IN (FROM own_qos) THEN service END]) AS circle, to_s // $cycle_s AS cycle FROM holders
), unblocked AS (
    SELECT DISTINCT owner, service, start_s // $cycle_s AS cycle
    FROM (SELECT owner, service, start_s, unnest([owner, owner, service, service]) AS circle,
                 start_s // $cycle_s - unnest([0, 1, 0, 1]) AS release_cycle
          FROM queued WHERE NOT is_full AND queued_s > $cycle_s) q
    SEMI JOIN releases r ON r.circle = q.circle AND r.cycle = q.release_cycle
)
SELECT key, sum(wait_s) / 3600 AS waited_h, sum(wait_s - eligible_s) / 3600 AS held_h,
       coalesce(sum(queued_s) FILTER (NOT is_full AND queued_s > $cycle_s AND u.cycle IS NOT NULL), 0) / 3600 AS at_cap_h,
       coalesce(sum(queued_s) FILTER (is_full), 0) / 3600 AS no_room_h,
       greatest(waited_h - coalesce(held_h, 0) - at_cap_h - no_room_h, 0) AS other_h
FROM queued q LEFT JOIN unblocked u ON u.owner = q.owner AND u.service = q.service AND u.cycle = q.start_s // $cycle_s
GROUP BY key ORDER BY waited_h DESC, key;
