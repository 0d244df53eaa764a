/* A job as its node sees it, and what each scheduler knows there. */
#pragma once

#include "base/units.h"

/* Text is NULL, and an amount UNKNOWN, where the scheduler does not say. */
struct node_job {
    const char *scheduler, *cluster, *id, *source_id, *user, *name, *node;
    int64_t cpus, mem_bytes; /* on this node */
    /* Its GPUs, as UUIDs or as numbers that count across the node: "0,2-3". Empty for none. */
    const char *gpus;
    bool sees_only_its_gpus; /* as in a container */
};

#define NODE_JOB_NONE ((struct node_job){.cpus = UNKNOWN, .mem_bytes = UNKNOWN})

/* These are linked into the recorder, so they may use only what recorder/system.h does. Any may be
 * NULL, and the two for cgroups come together. */
struct node_scheduler {
    /* The job that this process runs in, if it is this scheduler's. */
    bool (*read_own_job)(struct arena *arena, struct node_job *job);
    /* Whether the cgroup at PATH, below the hierarchy's root, holds exactly one job. */
    bool (*is_job_cgroup)(const char *path);
    /* Asks the scheduler about the job in that cgroup. JOB comes with its node. */
    bool (*ask_about_job)(struct arena *arena, const char *path, struct node_job *job);
    /* The program that has the scheduler start processes, which are then not its descendants. */
    const char *launcher;
};

/* Ends in NULL. In schedulers/on_node.c. */
extern const struct node_scheduler *const node_schedulers[];
