-- One row group a file. Version 2 of Parquet would split numbers into streams of bytes, which Spark
-- cannot read; zstd keeps the plain encodings as small. Its lowest level is the quickest to read as well.
COPY outgoing TO $path (FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE 245760, USE_TMP_FILE false);
DROP TABLE outgoing;
