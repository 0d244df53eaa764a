-- Any job in the history that used a GPU clears its owner.
SELECT DISTINCT "user", NULL AS request FROM summed('people')
WHERE list_contains($users, "user") AND first_gpu_use IS NOT NULL
  AND first_gpu_use < $cleared_until -- if cleared_until
