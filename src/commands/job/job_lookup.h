/* Finds jobs by name: in the history, else in the scheduler's accounting, else in its queue. */
#pragma once

#include "commands/job/job_name.h"
#include "request/command.h"

typedef VECTOR(const struct run *) run_list;

struct job_search {
    struct job_name name;
    run_list runs;                /* those of one job are together, the earliest first */
    const struct snapshot *queue; /* if the queue was searched; else NULL */
};

typedef VECTOR(struct job_search) job_searches;

/* Fills in the runs of each search. WHERE names the places that were looked in, for a message. */
int job_lookup(struct request *request, struct document *doc, job_searches *searches,
               const char **where, struct error *err);
