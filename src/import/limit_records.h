/* Keeps the limits in force, so that a replay has those of its time. */
#pragma once

#include "import/intake.h"

/* Merges as those of import/site_records.h do. A limit that is as it was last seen only gets a
 * later last_seen. A snapshot that lacks some of the policy changes nothing. */
int site_keep_limits(struct intake *intake, const struct snapshot *snapshot, const char *cluster,
                     int64_t now, struct error *err);
