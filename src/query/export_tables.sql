-- The tables of the attached file, as SQL names them and as their files are called.
SELECT '"' || replace(schema_name, '"', '""') || '"."' || replace(table_name, '"', '""') || '"' AS sql_name, name,
       plain || CASE WHEN place > 1 THEN '~' || place ELSE '' END || '.csv' AS file
FROM (SELECT *, CASE WHEN schema_name = 'main' THEN '' ELSE schema_name || '.' END || table_name AS name,
             regexp_replace(name, '^[.-]|[/~[:cntrl:]]', '_', 'g') AS plain,
             row_number() OVER (PARTITION BY lower(plain) ORDER BY name) AS place
      FROM duckdb_tables() WHERE database_name = 'source')
ORDER BY name;
