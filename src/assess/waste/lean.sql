-- A replay finds a run by these three. Where two runs share them, the one that wasted more counts.
CREATE OR REPLACE TABLE lean_runs AS
FROM lean_parts QUALIFY row_number() OVER (PARTITION BY cluster, id, start_time ORDER BY gpu_hours DESC, cpu_hours DESC) = 1;

DROP TABLE lean_parts;
