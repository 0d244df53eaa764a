/* When the running jobs' time limits make room for a request, if nothing else starts meanwhile. */
#pragma once

#include "placement/fit.h"

struct outlook {
    int64_t room_time; /* UNKNOWN if the jobs in sight do not tell */
    text_list nodes;   /* where that room is */
    job_list holders;  /* the jobs there that have to end first; the one to end last comes first */
};

struct outlook outlook_for(struct arena *arena, struct fitter *fitter, const struct job *request);
/* Soonest first, and those without an end last. */
void jobs_sort_by_end(job_list *jobs);
