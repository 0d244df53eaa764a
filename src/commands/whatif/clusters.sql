SELECT DISTINCT cluster FROM runs ORDER BY cluster;
