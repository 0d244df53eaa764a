-- Each row group is work for one thread, here and in readers.
COPY (THE_ROWS) TO $path (FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE 20480, USE_TMP_FILE false);
