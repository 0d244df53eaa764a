/* One job, told in words. */
#pragma once

#include "commands/job/job_summary.h"
#include "document/document.h"

/* Begins a section, with how the job went and what it asked for and used. */
void job_card_add(struct document *doc, const struct job_summary *job);
/* RUN with what it asked for in the place of what it holds, if it never held anything. */
struct run job_card_resources(const struct run *run);
