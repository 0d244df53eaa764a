-- A cell of CSV has no lists, so they go as JSON.
CREATE VIEW exported AS
SELECT * REPLACE (to_json(gpu_types) AS gpu_types, to_json(node_use) AS node_use, to_json(gpu_use) AS gpu_use,
                  to_json(steps) AS steps)
FROM jobs;
