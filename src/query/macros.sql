-- The span of a run. An unfinished one ends at its start plus its recorded elapsed time, never at
-- the present; one that never started spans its wait.
CREATE OR REPLACE MACRO run_from(submit_time, start_time, end_time, elapsed_s) AS
    coalesce(start_time, end_time - to_seconds(nullif(elapsed_s, 0)), submit_time, end_time);

CREATE OR REPLACE MACRO run_to(submit_time, start_time, end_time, elapsed_s) AS
    coalesce(end_time, make_timestamp(epoch_us(coalesce(start_time, submit_time)) + coalesce(elapsed_s, 0) * 1000000));

-- The part of a run's elapsed time between two times, either of which may be NULL for open.
-- Time spent suspended is taken as spread evenly over the run.
CREATE OR REPLACE MACRO seconds_between(from_time, to_time, elapsed_s, since, until) AS
    CASE WHEN to_time > from_time
         THEN elapsed_s * (greatest(epoch_us(least(to_time, until)) - epoch_us(greatest(from_time, since)), 0)
                           / (epoch_us(to_time) - epoch_us(from_time)))
         ELSE elapsed_s END;

-- The seconds that count of a run's elapsed time. A record that ran far past its limit has lost its
-- end, and counts up to the limit; run_is_runaway() in model/run.c tells the same at ingest.
CREATE OR REPLACE MACRO counted_seconds(elapsed_s, time_limit_s, end_time) AS
    CASE WHEN elapsed_s <= 86400 THEN elapsed_s
         WHEN time_limit_s > 0 THEN
             CASE WHEN elapsed_s // 2 > time_limit_s AND elapsed_s - time_limit_s > 86400 THEN time_limit_s ELSE elapsed_s END
         WHEN elapsed_s > 31536000 AND end_time IS NULL THEN 31536000 ELSE elapsed_s END;

-- Doubles add up multiples of 1/1024 without rounding, so such a sum is the same in any order of rows.
CREATE OR REPLACE MACRO summable(amount) AS round(amount::DOUBLE * 1024) / 1024;

-- The rows for which a condition holds. FILTER takes several times as long.
CREATE OR REPLACE MACRO tally(condition) AS count(nullif(condition, false));
