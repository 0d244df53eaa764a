SELECT DISTINCT store_month(submit_time, start_time) AS month FROM incoming ORDER BY month;
