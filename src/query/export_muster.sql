CREATE VIEW exported AS FROM jobs;
