SELECT DISTINCT account FROM all_runs WHERE account IS NOT NULL ORDER BY account;
