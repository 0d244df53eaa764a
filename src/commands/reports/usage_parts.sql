-- What usage.sql adds up. A part has its key, its seconds, the CPUs and GPUs that it held for
-- them, those GPUs' price for an hour, and whether it counts as a job of its key and of the total.

-- Doubles add up multiples of 1/1024 without rounding, so such a sum is the same in any order of rows.
CREATE OR REPLACE MACRO summable(amount) AS round(amount::DOUBLE * 1024) / 1024;

CREATE OR REPLACE MACRO gpu_price(type) AS
    coalesce(getvariable('gpu_prices')[list_position(getvariable('priced_types'), lower(type))], getvariable('gpu_price'));

CREATE OR REPLACE MACRO gpus_price(gpus, gpu_type, gpu_types) AS
    CASE WHEN gpus = 0 THEN 0 WHEN gpu_types IS NULL THEN gpus * gpu_price(gpu_type)
         ELSE list_reduce([g.count * gpu_price(g.type) FOR g IN passing_gpu_types(gpu_types)], lambda a, b: a + b) END;

CREATE OR REPLACE MACRO whole_parts() AS TABLE
    SELECT *, is_last AS counts, is_last AS counts_in_total, window_s AS part_s, 1 AS part_of_job,
           passing_gpus(gpus, gpu_types) AS part_gpus, gpu_type AS part_type, gpu_types AS part_types,
           NULL::VARCHAR AS part_name
    FROM counted_runs;

-- A job with several types counts under each, with that share of its CPUs and energy.
CREATE OR REPLACE MACRO gpu_type_parts() AS TABLE
    SELECT *, is_last AS counts, is_last AND share_place = 1 AS counts_in_total, window_s AS part_s,
           coalesce(share_gpus / nullif(gpus, 0), 1) AS part_of_job, share_gpus AS part_gpus,
           share_type AS part_type, CASE WHEN false THEN gpu_types END AS part_types,
           CASE WHEN gpus = 0 THEN '(no GPU)' ELSE share_type END AS part_name
    FROM by_gpu_type('counted_runs');

-- Local calendar months, as spans of UTC.
CREATE OR REPLACE MACRO calendar_months() AS TABLE
    SELECT strftime(first_day, '%Y-%m') AS month,
           first_day::TIMESTAMPTZ AT TIME ZONE 'UTC' AS month_start,
           (first_day + INTERVAL 1 MONTH)::TIMESTAMPTZ AT TIME ZONE 'UTC' AS month_end
    FROM (SELECT unnest(generate_series(date_trunc('month', min(from_time) - INTERVAL 1 DAY)::TIMESTAMP,
                                        max(to_time) + INTERVAL 1 DAY, INTERVAL 1 MONTH)) AS first_day
          FROM runs);

-- A job counts in each month that it ran in, with the hours that fell into it.
CREATE OR REPLACE MACRO month_parts() AS TABLE
    SELECT * REPLACE (
        month AS part_name,
        is_last AND coalesce(month_start <= first_time, true) AS counts_in_total,
        seconds_between(from_time, to_time, elapsed_s, greatest(month_start, selected('since')),
                        least(month_end, selected('until'))) AS part_s)
    FROM (SELECT *, greatest(from_time, selected('since')) AS first_time,
                 greatest(least(to_time, selected('until')) - INTERVAL 1 MICROSECOND, from_time) AS last_time
          FROM whole_parts)
    LEFT JOIN calendar_months ON month_start <= last_time AND month_end > first_time;
