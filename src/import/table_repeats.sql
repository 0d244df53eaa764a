-- The names that several rows go by. Where the tasks of an array share one id, the task is part of the name.
CREATE MACRO name_key(name, id, array_task) AS hash(name, CASE WHEN NOT contains(id, '_') THEN array_task END);

CREATE TABLE repeated_names AS
    SELECT key, count(*) AS row_count
    FROM (SELECT name_key(id, id, array_task) AS key FROM file_runs()
          UNION ALL
          SELECT name_key(source_id, id, array_task) FROM file_runs() WHERE source_id <> id)
    GROUP BY key HAVING count(*) > 1;

-- A waiting range of an array may stand for tasks that have rows of their own.
INSERT INTO repeated_names
    SELECT name_key(id, id, array_task), 1 FROM file_runs()
    WHERE array_id IN (SELECT array_id FROM file_runs() WHERE array_task IS NULL AND array_id IS NOT NULL AND contains(id, '['));

CREATE MACRO is_repeated(id, source_id, array_task) AS
    id IS NOT NULL AND (name_key(id, id, array_task) IN (SELECT key FROM repeated_names)
                        OR name_key(source_id, id, array_task) IN (SELECT key FROM repeated_names));

SELECT coalesce(sum(row_count), 0)::BIGINT AS row_count FROM repeated_names;
