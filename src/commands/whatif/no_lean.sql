-- Stands in for assess/waste/lean.sql where no waste is taken out.
CREATE OR REPLACE TABLE lean_runs (
    cluster VARCHAR, id VARCHAR, start_time TIMESTAMP, node_share DOUBLE, gpu_share DOUBLE, cpu_share DOUBLE,
    mem_share DOUBLE, length_share DOUBLE, lean_limit_s BIGINT);
