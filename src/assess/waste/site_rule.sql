-- A site's own rule. query() takes one SELECT and nothing else. It reads `jobs`, as in `muster sql`,
-- or the history's other views, which are made when they are first named and so are named here.
CREATE OR REPLACE VIEW jobs AS FROM runs;
SET VARIABLE readable_views = 'started_runs all_runs';
CREATE OR REPLACE TABLE site_rows AS FROM query($sql);
SELECT count(*) AS named FROM (DESCRIBE site_rows) WHERE lower(column_name) IN ('id', 'user');
