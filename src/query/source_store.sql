-- The runs of a store: all of them, and those in the files that reach into the window.
SET VARIABLE all_files = $all_files;
SET VARIABLE window_files = $window_files;
CREATE OR REPLACE MACRO source_runs() AS TABLE
    FROM read_parquet(getvariable('all_files'), hive_partitioning = false);
CREATE OR REPLACE MACRO window_source_runs() AS TABLE
    FROM read_parquet(getvariable('window_files'), hive_partitioning = false);
