CREATE OR REPLACE TABLE month_records AS SELECT *, false AS is_new FROM incoming LIMIT 0;
