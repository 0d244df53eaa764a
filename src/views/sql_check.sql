-- DuckDB's parser, which runs nothing, and which can write down no statement but a SELECT.
SELECT tree ->> 'error_type' AS error_type, tree ->> 'error_message' AS error_message,
       json_array_length(tree, 'statements') AS statements
FROM (SELECT json_serialize_sql($query) AS tree);
