/* Jobs that any tool submitted, and their output files. */
#pragma once

#include "schedulers/submitter.h"

/* For struct submitter. */
int slurm_find_jobs(struct runner *runner, const struct job_query *query, found_list *jobs,
                    struct error *err);
void sbatch_locate_output(struct arena *arena, struct found_job *job);
