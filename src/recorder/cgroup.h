/* Jobs' cgroups, of version 1 or 2. Anyone can read their counters. */
#pragma once

#include "recorder/counters.h"
#include "recorder/node_job.h"

#include <sys/types.h>

struct job_cgroup {
    const char *path; /* below the hierarchy's root */
    const struct node_scheduler *scheduler;
    ino_t inode; /* tells the next job in the same place */
};

typedef VECTOR(struct job_cgroup) job_cgroup_list;

/* The path of the cgroup that holds this process's job, if it has counters; else NULL. */
const char *cgroup_of_own_job(struct arena *arena);
job_cgroup_list cgroup_list_jobs(struct arena *arena);
struct counters cgroup_read(const char *path);
