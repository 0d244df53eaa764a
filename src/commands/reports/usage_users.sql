SELECT CASE WHEN count("user") > 0 OR count(*) = 0 THEN count(DISTINCT "user") END AS users FROM summed('usage');
