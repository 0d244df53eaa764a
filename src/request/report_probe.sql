-- A row if the window holds any job that the viewer may see, whatever the filters.
SELECT 1 AS found FROM derived_runs('window_source_runs')
WHERE CASE WHEN $by_start THEN in_window(start_time)
           ELSE (selected('until') IS NULL OR from_time < selected('until'))
                AND (selected('since') IS NULL OR to_time > selected('since') OR from_time >= selected('since')) END
LIMIT 1;
