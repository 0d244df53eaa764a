-- A number for each name that a row goes by. Job numbers stay as they are, so that they hardly ever meet by chance.
-- Where the tasks of an array share one id, the task is part of the name.
CREATE MACRO hashed(name) AS (hash(name) >> 1)::BIGINT;
CREATE MACRO source_key(id, source_id, job_number, array_task) AS
    CASE WHEN job_number IS NULL THEN coalesce(TRY_CAST(coalesce(source_id, id) AS BIGINT), hashed(coalesce(source_id, id)))
         WHEN array_task IS NULL THEN job_number
         WHEN contains(id, '_') THEN job_number
         ELSE xor(job_number, hashed(array_task)) END;
CREATE MACRO id_key(id) AS coalesce(TRY_CAST(id AS BIGINT), hashed(id));

-- A waiting range of an array may stand for tasks that have rows of their own.
CREATE TABLE waiting_arrays AS
    SELECT DISTINCT array_id FROM file_runs()
    WHERE CASE WHEN array_id IS NOT NULL AND array_task IS NULL THEN contains(id, '[') END;

CREATE TABLE repeated_keys (key BIGINT);
CREATE MACRO is_repeated(id, source_id, job_number, array_id, array_task) AS
    coalesce(id IS NOT NULL AND (source_key(id, source_id, job_number, array_task) IN (SELECT key FROM repeated_keys)
                                 OR CASE WHEN id <> source_id THEN id_key(id) END IN (SELECT key FROM repeated_keys)
                                 OR array_id IN (SELECT array_id FROM waiting_arrays)), false);

SELECT count(*) AS arrays FROM waiting_arrays;
