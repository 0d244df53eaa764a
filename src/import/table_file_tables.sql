-- The tables of an attached file that could hold jobs, the likeliest first.
SELECT '"' || replace(schema_name, '"', '""') || '"."' || replace(table_name, '"', '""') || '"' AS name
FROM duckdb_columns()
WHERE database_name = 'source' AND lower(column_name) IN ('jobid', 'source_id')
ORDER BY lower(table_name) IN ('jobs', 'runs') DESC, table_name;
