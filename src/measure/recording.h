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
/* The site's folder and the user's own, each listed once, on first use. */
struct recordings *recordings_open(struct arena *arena, const struct config *config);
/* The same for one folder, or one file. */
struct recordings *recordings_open_folder(struct arena *arena, const char *folder);

/* Joins a run's recordings into SAMPLES, in ARENA. False if it has none that can be read. */
bool recordings_read(struct recordings *recordings, struct arena *arena,
                     const struct recording_key *key, enum recording_depth depth,
                     struct job_samples *samples);
/* Fails if a folder cannot be listed, or, unless KEY is NULL, a file of that id cannot be read. */
int recordings_check(struct recordings *recordings, const struct recording_key *key,
                     struct error *err);

/* What recordings say of their job, for when there is no other record of it. */
struct recorded_job {
    struct recording_key key;
    const char *scheduler; /* NULL for a program outside any job */
    const char *name;
    bool has_ended;
    int64_t exit_code;
    struct job_samples samples;
};

typedef VECTOR(struct recorded_job) recorded_jobs;

/* Every job there, or with ID only those of that job or array, the oldest first. A file that cannot
 * be read adds a sentence to PROBLEMS. */
recorded_jobs recordings_read_jobs(struct recordings *recordings, const char *id,
                                   enum recording_depth depth, text_list *problems);
/* Whether PATH is a recording, or a folder with some. */
bool recordings_are_at(struct arena *arena, const char *path);
/* The ids of both kinds in the files' names, and when the first of them began. With WITH_RETIRED,
 * also of those that an ingest has put away. */
text_list recordings_ids(struct recordings *recordings, bool with_retired, int64_t *first_time);

/* These two touch only folders that are the caller's own. Once a run is in the store, the first
 * thins its recordings and moves them to ended/. The second removes those past recordings.keep. */
void recordings_retire(struct recordings *recordings, const struct recording_key *key);
void recordings_expire(struct recordings *recordings, const struct config *config, int64_t now);
