-- A year's rows, whatever their file, with the same columns and types.
CREATE OR REPLACE TEMP TABLE year_total AS THE_ROWS LIMIT 0;

INSERT INTO year_total BY NAME
SELECT THE_KEYS, any_value($stored_in::BIGINT) AS stored_in, sum(COLUMNS(* EXCLUDE (stored_in, THE_KEYS)))
THE_ROWS GROUP BY ALL;
