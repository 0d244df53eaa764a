/* Options of sbatch as others write them: in #SBATCH lines, after --raw, or on a command line. */
#pragma once

#include "schedulers/submitter.h"

extern const struct script_dialect sbatch_dialect;

/* The options among WORDS, each as "--name" or "--name=value". The first word that is none, or
 * NULL, goes into *REST. */
text_list sbatch_options_of(struct arena *arena, const text_list *words, const char **rest);
/* The last value of an option among those, or NULL. */
const char *sbatch_option_value(const text_list *options, const char *name);
/* For struct submitter. */
void sbatch_read_raw(struct arena *arena, struct job_request *job, text_list *extras);
