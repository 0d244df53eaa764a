/* A machine, and whether a job could get its free GPUs. */
#pragma once

#include "model/job.h"

/* Why free GPUs cannot be had. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_OUT_OF_SERVICE,
    OBSTACLE_RESERVED,
    OBSTACLE_EXCLUSIVE,
    OBSTACLE_NO_CPUS,
    OBSTACLE_NO_MEMORY,
    OBSTACLE_SHARED, /* some are in use through shards */
};

struct node {
    const char *name;
    const char *state;      /* Slurm's upper-case words: MIXED, IDLE+DRAIN */
    const char *partitions; /* a comma list */
    const char *features;   /* a comma list */
    const char *reason;     /* why it is out of service */
    bool out_of_service;    /* down, drained, draining or otherwise taking no new job */
    bool state_is_unclear;  /* not a known word, and so taken as out of service */
    bool reserved;

    int64_t cpus;
    int64_t cpus_held;
    int64_t mem_bytes;
    int64_t mem_held_bytes;
    gpu_set gpu_types;
    gpu_set gpu_types_held;
    int64_t gpus; /* the totals of those two sets, or UNKNOWN */
    int64_t gpus_held;
    int64_t gpus_shared;   /* not held whole, but in use through shards */
    int64_t gpu_mem_bytes; /* of its smallest GPU, if the scheduler says */
    int64_t shards;
    int64_t shards_held;

    /* Filled by snapshot_finish(). */
    VECTOR(const struct job *) jobs;
    const char *reservation;
    int64_t gpus_usable; /* what a job could get now */
    enum obstacle obstacle;
    const struct job *blocker; /* the job most to blame, if one is in sight */
};

/* With less than this free, a node counts as having no memory left. */
#define NODE_LEAST_USEFUL_MEM_BYTES GIB

void node_init(struct node *node);
/* Takes Slurm's spellings ("mixed+drain", "drng", "idle*") and sets the flags that follow. */
void node_set_state(struct arena *arena, struct node *node, const char *state);
/* Sets the sets and their totals. HELD may be NULL for unknown. */
void node_set_gpus(struct arena *arena, struct node *node, gpu_set all, const gpu_set *held);
/* GPUs that no job holds, whether or not they can be had. */
int64_t node_gpus_unheld(const struct node *node);
/* Works out gpus_usable, obstacle and blocker. */
void node_assess(struct node *node);
/* "job 123 holds all the memory of gpu07". NAME stands for the node. NULL without an obstacle. */
const char *node_obstacle_text(struct arena *arena, const struct node *node, const char *name);
