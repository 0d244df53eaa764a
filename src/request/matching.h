/* The scheduler's own count of the machines that suit waiting jobs, where it has one. */
#pragma once

#include "placement/diagnosis.h"
#include "request/command.h"
#include "schedulers/queue_helper.h"

/* Jobs of one owner that ask for the same share an analysis. */
struct matching {
    struct map analyses; /* by diagnoser_kind() */
    text_list notes;
    text_list commands; /* the calls that were made */
};

/* Analyses the first few kinds among the waiting JOBS. A failure becomes a note. A front end that
 * shares one snapshot among many requests does this once, by asking for SNAPSHOT_MATCHING. */
struct matching matching_read(struct request *request, const struct snapshot *snapshot,
                              const job_list *jobs);
/* The snapshot's matching, or else a new one. Tells the diagnoser of the JOBS that no machine could
 * run. */
struct matching matching_take(struct request *request, struct document *doc,
                              struct diagnoser *diagnoser, const job_list *jobs);
/* NULL if the job has none. */
const struct analysis *matching_of(const struct matching *matching, struct arena *arena,
                                   const struct job *job);
