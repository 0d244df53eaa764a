/* A site's own rule: a SELECT that names jobs. */
#pragma once

#include "assess/waste/flagged.h"
#include "query/history.h"

/* Runs SQL, confined to the history, and puts what it names into JOBS. */
int site_rule_run(struct arena *arena, struct history *history, const char *sql, struct map *jobs,
                  struct error *err);
/* Whether JOBS has RUN. If so it has filled in HIT. */
bool site_rule_flags(const struct map *jobs, const struct run *run, struct hit *hit);
