-- A site's own rule. query() takes one SELECT and nothing else; what that may read is named here,
-- since the history's views are made when they are first named.
SET VARIABLE readable_views = 'runs started_runs counted_runs filtered_runs all_runs';
CREATE OR REPLACE TABLE site_rows AS FROM query($sql);
SELECT count(*) AS named FROM (DESCRIBE site_rows) WHERE lower(column_name) IN ('id', 'user');
