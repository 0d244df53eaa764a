-- Even a SELECT can reach files, through table functions. From here on it has only the history's.
SET allowed_paths = $paths;
SET enable_external_access = false;
SET lock_configuration = true;
