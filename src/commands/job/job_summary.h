/* The runs that a name found, gathered into jobs and arrays. */
#pragma once

#include "commands/job/job_lookup.h"

struct state_count {
    const char *state;
    int64_t tasks;
};

struct job_summary {
    run_list runs;  /* all of them, the earliest of each task first */
    run_list tasks; /* the last run of each task; of a plain job, one */
    bool is_array;
    /* The last run. For an array, one that holds the most that any task held, used and took, so
     * that what would do for it does for all of them. */
    struct run run;
    VECTOR(struct state_count) states; /* the most common first */
    double cpu_hours, gpu_hours;       /* of all the runs */
    double cpu_pct, mem_pct, gpu_pct,
        gpu_mem_pct; /* of an array: means over its tasks, by their time */
};

typedef VECTOR(struct job_summary) job_summaries;

/* Ids are used again, and clusters share them, so one name may mean several jobs. */
job_summaries job_summarise(struct arena *arena, const struct job_search *search);
/* A single run's figures. */
struct job_summary job_summary_of(const struct run *run);
/* From its submission to its start, or UNKNOWN. */
int64_t run_wait_s(const struct run *run);
