/* Where the recorder is, for the commands that start it. */
#pragma once

#include "request/command.h"

/* The path that it has beside this program, or NULL if it is not there. */
const char *recorder_path(struct arena *arena);
/* The folder for a batch's recordings, as an absolute path, or NULL. The user's old ones go, as
 * there may never be an ingest to see to that. */
const char *record_prepare_folder(const struct request *request);
