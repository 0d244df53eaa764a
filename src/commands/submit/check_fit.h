/* Whether a request could ever start on the cluster. */
#pragma once

#include "document/document.h"
#include "model/job_request.h"
#include "model/snapshot.h"
#include "request/command.h"

/* Amounts that muster chose, and so may lower. */
enum chosen { CHOSEN_MEM = 1 << 0, CHOSEN_TIME = 1 << 1 };

/* Lowers the CHOSEN amounts to the most that the cluster gives, with a note. */
void fit_lower_chosen(const struct snapshot *cluster, unsigned chosen, struct job_request *job,
                      struct document *doc);
/* The error says what the largest node offers, and where else the job would fit. */
int check_fit(struct arena *arena, const struct snapshot *cluster, const struct job_request *job,
              int64_t tasks, struct error *err);
/* Notes a spent budget that does not stop the job for good. */
void fit_note_budgets(struct request *request, const struct snapshot *cluster,
                      const struct job_request *job, struct document *doc);
