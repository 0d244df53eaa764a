/* Slurm, read through its commands' text formats: the JSON changes shape with every release. */
#pragma once

#include "schedulers/ranking.h"
#include "schedulers/scheduler.h"

extern const struct scheduler slurm_scheduler;

/* For every call: epoch times, whole array ids, and none of the user's own defaults. */
extern const struct environment_change slurm_environment;
/* A call in that environment. ARGV is not copied. */
struct call slurm_call(const char *label, const char *const *argv, bool optional);
/* The first error that a command printed, whatever its exit status; or NULL. */
const char *slurm_complaint(struct arena *arena, const struct process *process);

extern const struct cluster_choice slurm_clusters;
extern const struct submitter slurm_submitter;
extern const struct examiner slurm_examiner;
extern const struct anonymizer slurm_anonymizer;
extern const struct queue_helper slurm_queue_helper;

int slurm_rank(struct runner *runner, struct ranking *ranking, struct error *err);

/* Spur shares these. */
extern const struct wording slurm_wording;
struct reason slurm_read_reason(const char *text);
