-- The runs that were just read from a file or a scheduler.
CREATE OR REPLACE MACRO source_runs() AS TABLE FROM incoming;
CREATE OR REPLACE MACRO window_source_runs() AS TABLE FROM incoming;
