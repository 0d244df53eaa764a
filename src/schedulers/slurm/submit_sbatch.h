/* Submitting through sbatch and srun, as Slurm and Spur both do. */
#pragma once

#include "schedulers/submitter.h"

/* A submission's plan. */
struct sbatch_plan {
    text_list resources;  /* options that srun takes too */
    text_list batch_only; /* further options for sbatch */
    int64_t index_limit;  /* an array's indexes stay below it */
    int64_t most_tasks;   /* in one array */
};

/* Makes the plan, with the options that both schedulers spell alike. */
int sbatch_prepare(struct submission *submission, struct error *err);
void sbatch_cut(const struct submission *submission, struct batch_part *part);
struct job_file sbatch_describe(const struct submission *submission, const struct batch_part *part,
                                const char *previous);
int sbatch_send(struct submission *submission, struct batch_part *part, const struct job_file *file,
                struct error *err);
/* The call that cancels the jobs. */
struct call sbatch_cancel_call(struct arena *arena, const char *cluster, const text_list *ids);
struct job_file sbatch_shell(const struct submission *submission);
const char *const *sbatch_attach(struct arena *arena, const struct found_job *job);

/* Sets the part's job id and cluster from any of sbatch's replies. */
int sbatch_read_reply(struct arena *arena, const char *reply, struct batch_part *part);
/* A job from a row of the queue. Jobs run in their batch's folder, which tells whose they are. */
struct queued_task sbatch_queued_task(const char *folder, const char *state, const char *reason,
                                      const char *node);
