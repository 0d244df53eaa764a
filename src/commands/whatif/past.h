/* A window of the history as a replay takes it: the site as it was, and the jobs as they came. */
#pragma once

#include "query/history.h"
#include "replay/site.h"
#include "replay/workload.h"
#include "request/command.h"

/* The place among the GPU types of jobs that have no GPU, and of GPUs whose type is unknown. */
enum { TYPE_NO_GPU, TYPE_UNKNOWN };

/* A job as it would have been without its waste. */
struct lean_work {
    int32_t job, order, length_s;
};

struct past {
    struct arena *arena;
    struct history *history;
    const char *cluster;
    struct site site;
    bool knows_limits, knows_outages;

    struct workload workload;
    int64_t closes; /* with workload.opens, the span that the jobs cover */
    text_list gpu_types;
    VECTOR(struct lean_work) lean; /* by job */
    /* Jobs of the window that cannot be replayed. */
    int64_t never_started, undescribed;
};

/* Sets the site, but for its closures and curfews. */
int past_read_site(struct request *request, struct document *doc, struct past *past,
                   struct error *err);
/* Then the rest. With WITH_LEAN, the table lean_runs of assess/waste/lean.h must be there. With
 * KEEPS_TYPES, no job may take another type of GPU than it had. */
int past_read_jobs(struct past *past, bool with_lean, bool keeps_types, struct error *err);
/* Its place in gpu_types, which gets it if it is new. */
int16_t past_gpu_type(struct past *past, const char *type);
