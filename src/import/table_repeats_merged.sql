-- The rows that shared a name give way to what they say together.
CREATE OR REPLACE MACRO source_runs() AS TABLE
    FROM file_runs() WHERE NOT is_repeated(id, source_id, job_number, array_id, array_task)
    UNION ALL FROM merged_runs;
CREATE OR REPLACE MACRO window_source_runs() AS TABLE
    FROM window_file_runs() WHERE NOT is_repeated(id, source_id, job_number, array_id, array_task)
    UNION ALL FROM merged_runs;
