-- Whether the viewer's history has the job, given as JOB or JOB.STEP.
SELECT count(*) > 0 AS is_visible FROM all_runs
WHERE source_id = regexp_extract($job::VARCHAR, '^([0-9]+)(\.[a-z0-9]+)?$', 1);
