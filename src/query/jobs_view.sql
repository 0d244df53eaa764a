-- What `muster sql` and `muster export` offer; docs/export.md explains each column.
CREATE VIEW jobs AS SELECT * EXCLUDE (counted_s, from_time, to_time, window_s) FROM runs;
