/* The sources that measure jobs while they run, behind one table of functions. Whoever wants a
 * job's use or timeline asks here, and gets that of the best source that covers it. */
#pragma once

#include "measure/recording.h"
#include "schedulers/meter.h"
#include "schedulers/scheduler.h"

/* Where to look. request/live_use.h fills one for a request. */
struct use_places {
    struct arena *arena;
    const struct config *config;
    int64_t now;
    const char *cluster;               /* the scheduler's name for it, or NULL */
    struct recordings *recordings;     /* may be NULL */
    const struct scheduler *scheduler; /* may be NULL */
    struct runner *runner;             /* NULL unless the scheduler may be asked more */
    bool is_offline;                   /* no server or program is to be asked */
    text_list troubles;                /* what the sources failed with, as whole sentences */
};

/* Each asks for all that the one before does, and may cost more. */
enum use_depth {
    USE_NOW,        /* what the GPUs do, and whether they were quiet for quiet_span_s */
    USE_IDLE_SINCE, /* since when, however long ago */
    USE_SO_FAR,     /* means and peaks, and CPUs and memory */
};

struct use_question {
    job_list jobs; /* that run */
    enum use_depth depth;
    int64_t quiet_span_s;
};

/* A source makes a fixed handful of calls for an answer, however many jobs it is about. */
struct use_source {
    const char *name; /* as measure/sources.h ranks it; NULL for the scheduler's own */
    /* What it is and where, for people; NULL if it is not here. It calls nobody. */
    const char *(*find)(const struct use_places *places);
    /* Fills USES, one for each job. May be NULL. */
    int (*read_live)(struct use_places *places, const struct use_question *question,
                     struct live_use *uses, struct error *err);
    /* Leaves SAMPLES without nodes if it does not know the run. May be NULL. */
    int (*read_samples)(struct use_places *places, const struct run *run,
                        struct job_samples *samples, struct error *err);
    /* For `doctor`: tries it out, and may put more into *TITLE, or NULL. May be NULL. */
    int (*check)(const struct use_places *places, const char **title, struct error *err);
};

/* In the order of their ranks; ends in NULL. */
extern const struct use_source *const use_sources[];

/* One for each job. A source that fails adds to the troubles, and the next is asked. */
struct live_use *use_read_live(struct use_places *places, const struct use_question *question);
/* The timeline of a run that goes on or has ended. False if no source has one. */
bool use_read_samples(struct use_places *places, const struct run *run,
                      struct job_samples *samples);
void use_add_trouble(struct use_places *places, const char *source, const struct error *err);

/* How many of the GPUs in USE have a fresh reading of their utilisation. */
int64_t use_gpus_covered(const struct live_use *use, int64_t now);
/* For sources: what the totals and the latest of SAMPLES say. */
void use_set_from_samples(struct arena *arena, const struct job_samples *samples,
                          struct live_use *use);
