-- A row if the window holds any job that the viewer may see, whatever the filters.
SELECT 1 AS found FROM derived_runs('window_source_runs') WHERE
    in_window(start_time) -- if by_start
    (selected('until') IS NULL OR from_time < selected('until')) -- if by_overlap
    AND (selected('since') IS NULL OR to_time > selected('since') OR from_time >= selected('since')) -- if by_overlap
LIMIT 1;
