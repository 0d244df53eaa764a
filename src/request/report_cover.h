/* Telling a report's reader what its history covers, and what it lacks. */
#pragma once

#include "query/coverage.h"
#include "request/command.h"

/* Reads history->coverage, and adds its facts and notes to DOC. *CLAUSES goes after the window in a
 * caption, and is empty if one cluster's records cover all of it. */
int report_cover(const struct request *request, struct document *doc, struct history *history,
                 const char **clauses, struct error *err);
/* "2026-03-01 14:30 to 2026-03-19 09:00", or NULL if hardly any of the window, or all, is missing.
 */
const char *report_covered_part(struct arena *arena, const struct history *history);
