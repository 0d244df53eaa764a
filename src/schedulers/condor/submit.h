/* The pieces of submitting to HTCondor. */
#pragma once

#include "schedulers/submitter.h"

/* A submission's plan. */
struct condor_plan {
    const char *require_gpus;    /* a condition on each device, or NULL */
    const char *gpu_requirement; /* a condition on the machine, or NULL */
    const char *every_gpu;       /* what gpu_requirement asks of each free device, or NULL */
    const char *getenv;
    int64_t most_jobs; /* in one submission, unless the schedd makes them as it goes */
};

/* Turns GPU memory and type into the conditions that this pool's machines understand. */
int condor_plan_gpus(struct submission *submission, struct condor_plan *plan, struct error *err);

int condor_check_raw_line(const char *line, struct error *err);
void condor_read_raw(struct arena *arena, struct job_request *job, text_list *extras);
struct job_file condor_describe(const struct submission *submission, const struct batch_part *part,
                                const char *previous);
struct job_file condor_shell(const struct submission *submission);
/* The submit file of the job that runs a part's wait script. */
const char *condor_wait_job(struct arena *arena, const struct batch *batch,
                            const struct batch_part *part);

int condor_find_jobs(struct runner *runner, const struct job_query *query, found_list *jobs,
                     struct error *err);

/* Reads the events of the job status->id, or of any job if that is NULL. */
void condor_read_log(struct arena *arena, char *text, struct task_status *status);
/* The state of a job that was held with this code and reason. */
const char *condor_hold_state(int64_t code, const char *reason);

/* The state of one that was removed for REASON. HELD_STATE is the one that it had; either may be
 * NULL. */
const char *condor_removal_state(const char *held_state, const char *reason);
