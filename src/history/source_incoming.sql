-- The runs that were just read from a file or a scheduler, each once.
CREATE VIEW incoming_records AS SELECT *, true AS is_new FROM incoming;
CREATE TABLE distinct_runs AS FROM best_records('incoming_records');
CREATE MACRO source_runs() AS TABLE FROM distinct_runs;
CREATE MACRO window_source_runs() AS TABLE FROM distinct_runs;
