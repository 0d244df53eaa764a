-- The users and accounts whose name contains $text.
SELECT kind, name, sum(runs)::BIGINT AS runs
FROM (SELECT unnest(['user', 'account']) AS kind, unnest(["user", account]) AS name, runs
      FROM (SELECT "user", account, sum(parts) AS runs FROM summed('usage') GROUP BY ALL))
WHERE contains(lower(name), lower($text)) GROUP BY ALL ORDER BY kind DESC;
