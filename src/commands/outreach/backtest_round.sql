INSERT INTO replayed_mails SELECT unnest($mailed), $time, unnest($rules);

INSERT INTO replayed_runs BY NAME FROM flagged_runs WHERE list_contains($mailed, "user");
