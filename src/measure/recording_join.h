/* Makes one job's samples of its recordings, of which a node may have several. */
#pragma once

#include "recorder/format.h"

typedef VECTOR(struct recording) recording_list;

/* Uses the recordings up. */
struct job_samples recordings_join(struct arena *arena, const char *source,
                                   recording_list *recordings);
