-- The runs that were just read from a file or a scheduler.
CREATE MACRO source_runs() AS TABLE FROM incoming;
CREATE MACRO window_source_runs() AS TABLE FROM incoming;
