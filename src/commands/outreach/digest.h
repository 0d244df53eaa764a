/* Puts a plan's letters into words. */
#pragma once

#include "commands/outreach/mail_templates.h"
#include "commands/outreach/plan.h"

struct writer {
    const struct plan *plan;
    const struct mail_templates *templates;
    struct table *latest_jobs;
    struct map first_job; /* by user: the first of their rows */
};

void writer_open(const struct plan *plan, const struct mail_templates *templates,
                 struct writer *writer);
/* The letter to staff tells of the others as they stand at the time. */
struct message writer_write(const struct writer *writer, const struct letter *letter);
