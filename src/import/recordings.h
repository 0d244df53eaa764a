/* Gives the store's runs what their recordings measured. */
#pragma once

#include "import/intake.h"

/* From the site's folder and the user's own, which it then tidies. It commits, and begins a tally
 * that has no runs if there was nothing to take. WITH_RETIRED also reads those that an earlier
 * ingest has put away. */
int intake_new_recordings(struct intake *intake, bool with_retired, int64_t now, struct error *err);
/* From a folder or a file, which stays as it is. A program that ran outside any job becomes a run
 * of its own. It does not commit. */
int intake_recordings_at(struct intake *intake, const char *path, struct error *err);
