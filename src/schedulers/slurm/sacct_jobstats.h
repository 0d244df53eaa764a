/* The summary that Jobstats leaves in a job's AdminComment: "JS1:" and base64 of gzipped JSON. */
#pragma once

#include "model/run.h"

/* Sets the figures that the summary has, in place of Slurm's. Any other comment, NULL included,
 * changes nothing. */
void jobstats_apply(struct arena *arena, const char *comment, struct run *run);
