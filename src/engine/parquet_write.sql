-- One row group a file. Version 2 encodes ids and times as differences, which halves the size;
-- snappy is a little larger than zstd, and twice as quick to read.
COPY outgoing TO $path (FORMAT parquet, COMPRESSION snappy, PARQUET_VERSION V2,
                        ROW_GROUP_SIZE 245760, USE_TMP_FILE false);
DROP TABLE outgoing;
