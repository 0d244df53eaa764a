-- A leading apostrophe keeps a spreadsheet from running other people's text as a formula. Such text that
-- has one already gets another, so that a reader can always take the first one off.
CREATE MACRO guarded(cell VARCHAR) AS regexp_replace(cell, '^[ '']*[-=+@\t\r]', '''\0'), (cell) AS cell;
