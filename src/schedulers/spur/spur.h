/* Spur, 0.4 to 0.11. Its commands have Slurm's names, but not its options or its output. */
#pragma once

#include "schedulers/saved.h"
#include "schedulers/submitter.h"

extern const struct scheduler spur_scheduler;
/* What scontrol show job and show node print. */
extern const struct saved_reader spur_saved_reader;

/* Whether the squeue on PATH is Spur's. */
bool spur_stands_in_for_slurm(struct arena *arena);
/* A call of one of Spur's commands, such as WORDS("sinfo", "-N"), that no Slurm on PATH can get. */
struct call spur_call(struct arena *arena, const char *label, const char *const *words,
                      bool optional);

int spur_find_jobs(struct runner *runner, const struct job_query *query, found_list *jobs,
                   struct error *err);

extern const struct submitter spur_submitter;
extern const struct examiner spur_examiner;
extern const struct anonymizer spur_anonymizer;
extern const struct queue_helper spur_queue_helper;
