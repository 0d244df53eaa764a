/* The scheduler's own count of the machines that suit waiting jobs, where it has one. */
#pragma once

#include "placement/diagnosis.h"
#include "request/command.h"
#include "schedulers/adviser.h"

/* Jobs of one owner that ask for the same share an analysis. */
struct matching {
    struct map analyses; /* by diagnoser_kind() */
    text_list commands;  /* the calls that were made */
};

/* Analyses the first few kinds among the waiting JOBS, and tells the diagnoser of those that no
 * machine could run. A failure becomes a note. Nothing is asked if the request brings a snapshot.
 */
struct matching matching_take(struct request *request, struct document *doc,
                              struct diagnoser *diagnoser, const job_list *jobs);
/* NULL if the job has none. */
const struct analysis *matching_of(const struct matching *matching, struct arena *arena,
                                   const struct job *job);
