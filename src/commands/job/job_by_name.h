/* For `job`: which job a name means, and what the log of a failed one says. */
#pragma once

#include "commands/job/job_summary.h"

/* The ids of the caller's latest submission of that NAME, or of any name if it is NULL. Empty if
 * there is none. *CLUSTER is set if that is a batch that was sent to a cluster by name. */
text_list job_ids_named(struct request *request, const char *name, const char **cluster);
/* Lets the cluster that the environment chooses count as --cluster, so that it holds for the
 * history too. */
void job_adopt_chosen_cluster(struct request *request);
/* Adds to DOC and to a failures_table() why JOB failed, if it did and its files can be found. */
void job_explain_failure(struct request *request, const struct job_summary *job,
                         struct document *doc, struct table *failures);
