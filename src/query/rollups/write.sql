COPY (THE_ROWS) TO $path (FORMAT parquet, COMPRESSION snappy, USE_TMP_FILE false);
