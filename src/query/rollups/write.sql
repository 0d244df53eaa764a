COPY (THE_ROWS) TO $path (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false);
