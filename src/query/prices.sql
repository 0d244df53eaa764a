-- What time costs. query/prices.c defines cpu_price, gpu_price and kwh_price, each the mean between two times.

-- How much of a span lies in an era, whose ends may be NULL for open. A run without dates lies in the last.
CREATE OR REPLACE MACRO era_share(since, until, era_since, era_until) AS
    CASE WHEN until > since THEN seconds_between(since, until, 1, era_since, era_until)
         ELSE (coalesce(since >= era_since, true) AND coalesce(since < era_until, era_until IS NULL))::INTEGER END;

CREATE OR REPLACE MACRO weighed_price(share, price) AS CASE WHEN share = 0 THEN 0 ELSE share * price END;

-- That of a run's GPUs for an hour; NULL if a type has no price.
CREATE OR REPLACE MACRO gpus_price(gpus, gpu_type, gpu_types, since, until) AS
    CASE WHEN gpus = 0 THEN 0 WHEN gpu_types IS NULL THEN gpus * gpu_price(gpu_type, since, until)
         ELSE list_reduce([g.count * gpu_price(g.type, since, until) FOR g IN passing_gpu_types(gpu_types)], lambda a, b: a + b) END;

-- The sum of those parts that have both an amount and a price, times 3600 so that it can be summed exactly.
CREATE OR REPLACE MACRO cost_seconds(cpus, gpus, gpu_type, gpu_types, joules, seconds, since, until) AS
    summable(list_sum([cpus * seconds * cpu_price(since, until), gpus_price(gpus, gpu_type, gpu_types, since, until) * seconds,
                       joules * kwh_price(since, until) / 1000]));

CREATE OR REPLACE MACRO lacks_gpu_price(gpus, gpu_type, gpu_types, since, until) AS
    gpus_price(gpus, gpu_type, gpu_types, since, until) IS NULL;
