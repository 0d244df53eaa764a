/* Running SQL that a user or a site wrote, so that it can only read the history. */
#pragma once

#include "query/history.h"

/* A usage error unless QUERY is one SELECT that only reads. */
int confine_check_select(struct history *history, const char *query, struct error *err);
/* From now on the database opens no file but the history's. It may be called again. */
int confine_to_history(struct history *history, struct error *err);
