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

-- The file that a run belongs in. Its submission never changes, so neither does its file.
CREATE OR REPLACE MACRO store_month(submit_time, start_time) AS
    coalesce(strftime(coalesce(submit_time, start_time), '%Y-%m'), 'undated');

-- Of several records of one run, the one that knows most of it: finished, else the longest.
CREATE OR REPLACE MACRO best_records(records) AS TABLE
    SELECT * EXCLUDE (is_new) FROM query_table(records)
    QUALIFY row_number() OVER (
        PARTITION BY cluster, source_id, coalesce(submit_time, start_time)
        ORDER BY end_time IS NOT NULL DESC, elapsed_s DESC NULLS LAST, is_new DESC) = 1;
