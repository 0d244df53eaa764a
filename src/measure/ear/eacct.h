/* Asking EAR's database for jobs, through its command eacct. */
#pragma once

#include "base/error.h"
#include "measure/ear/profile.h"

struct eacct_query {
    int64_t job, step;   /* without a step, all of them */
    const char *failure; /* set if eacct failed; that it has nothing on the job is no failure */
};

/* Reads the averages and the loops of each, side by side. Fails only if none can be asked. */
int eacct_fetch(struct profile_set *set, struct eacct_query *queries, size_t count,
                struct error *err);
