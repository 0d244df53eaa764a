-- DuckDB's parser, which runs nothing, and which can write down no statement but a SELECT.
SELECT tree ->> 'error_type' AS error_type, tree ->> 'error_message' AS error_message,
       json_array_length(tree, 'statements') AS statements,
       -- A function that starts a log file, or that runs text which this check cannot see into.
       nullif(regexp_extract(lower(tree), '"function_name":"(enable_logging|query|json_execute_serialized_sql)"', 1), '')
           AS refused_function
FROM (SELECT json_serialize_sql($query) AS tree);
