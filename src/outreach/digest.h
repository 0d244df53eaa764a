/* Puts a plan's letters into words. */
#pragma once

#include "outreach/plan.h"
#include "outreach/stationery.h"

struct writer {
    const struct plan *plan;
    const struct stationery *stationery;
    struct table *latest_jobs;
    struct map first_job; /* by user: the first of their rows */
};

int writer_open(const struct plan *plan, const struct stationery *stationery, struct writer *writer,
                struct error *err);
/* The letter to staff tells of the others as they stand at the time. */
struct message writer_write(const struct writer *writer, const struct letter *letter);
