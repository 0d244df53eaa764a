-- In place of prices.sql, where the configuration has none.
CREATE OR REPLACE MACRO cost_seconds(cpus, gpus, gpu_type, gpu_types, joules, seconds, since, until) AS NULL::DOUBLE;

CREATE OR REPLACE MACRO lacks_gpu_price(gpus, gpu_type, gpu_types, since, until) AS false;
