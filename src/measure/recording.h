/* Finds and reads what the recorder wrote. docs/record.md has the format. */
#pragma once

#include "base/config.h"
#include "model/samples.h"

#define RECORDER_SOURCE "recorder"

/* Which recordings are a run's. What is NULL or UNKNOWN is not compared. */
struct recording_key {
    const char *id;        /* as users know it */
    const char *source_id; /* the scheduler's own */
    const char *user;      /* only this user's recordings count, and the site's */
    const char *cluster;
    int64_t start_time, end_time; /* tell the runs of a requeued job apart */
};

enum recording_depth {
    RECORDING_LATEST,  /* totals and the latest sample: two small reads of each file */
    RECORDING_SAMPLES, /* every sample too */
};

extern const struct config_key recording_config_keys[];

/* Where new recordings go: the site's folder, else the user's own. NULL without a home. */
const char *recordings_folder(struct arena *arena, const struct config *config);
/* The site's folder and the user's own, each listed once, on first use. A folder that does not
 * exist has no recordings. */
struct recordings *recordings_open(struct arena *arena, const struct config *config);
/* The same for one folder. */
struct recordings *recordings_open_folder(struct arena *arena, const char *folder);

/* Joins a run's recordings into SAMPLES, in ARENA. False if it has none that can be read. */
bool recordings_read(struct recordings *recordings, struct arena *arena,
                     const struct recording_key *key, enum recording_depth depth,
                     struct job_samples *samples);
