/* Keeps the small tables of model/site.h up to date as a source is read. Each function merges into
 * the intake's store without committing, or with no store into the intake's own tables. */
#pragma once

#include "import/accounting.h"

/* An account that the snapshot no longer shows keeps its place, as its jobs remain. */
int site_keep_accounts(struct intake *intake, const struct snapshot *snapshot, const char *cluster,
                       struct error *err);
/* Each takes the place of an earlier record of itself. */
int site_keep_outages(struct intake *intake, const outage_list *outages, struct error *err);
/* Fetches the outages from SINCE on that are not there yet. A scheduler that fails to tell costs
 * only a note. */
int site_fetch_outages(struct accounting *live, int64_t since, struct error *err);
/* Records the tally's rejected rows, in place of those of an earlier reading of the same source. */
int site_keep_rejections(struct intake *intake, struct error *err);
