SELECT DISTINCT account FROM all_runs WHERE "user" = $user AND account IS NOT NULL ORDER BY account;
