/* Where a view gets what running jobs use. */
#pragma once

#include "assess/activity.h"
#include "measure/use_source.h"
#include "request/command.h"

#define IDLE_AFTER_PARAM                                                      \
    {                                                                         \
        "idle-after", PARAM_DURATION, "TIME",                                 \
            .bare_unit_s = MINUTE_S,                                          \
            .help = "a GPU counts as idle after this long without work (30m)" \
    }

struct job_use {
    const struct job *job;
    struct live_use readings;
    struct activity activity;
};

struct queue_use {
    int64_t now, idle_after_s;
    VECTOR(struct job_use) jobs; /* all that were asked about, with readings or not */
    struct map by_id;
};

/* The sources that the request may read. A capture has only what it holds, and the demo its own. */
struct use_places request_use_places(struct request *request);

/* Use is for those who may see the job's history, even where all may see the queue. */
bool request_may_see_use(const struct request *request, const char *user, const char *account);
void request_note_troubles(const struct request *request, struct document *doc,
                           const struct use_places *places);

/* The use of those of JOBS that run and that the viewer may see; short of USE_SO_FAR, only of those
 * with GPUs. A source that fails costs a note in DOC. */
struct queue_use request_queue_use(struct request *request, struct document *doc,
                                   const struct snapshot *snapshot, const job_list *jobs,
                                   enum use_depth depth);
/* NULL if that job was not asked about. */
struct job_use *queue_use_of(const struct queue_use *use, const char *id);
