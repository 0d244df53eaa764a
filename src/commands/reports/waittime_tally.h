/* The waits of a window, and what else held the same hardware meanwhile, from one pass over the
 * runs. */
#pragma once

#include "query/coverage.h"

/* Time is counted in so many slices, and in cycles: how soon a scheduler starts a job that can. */
enum { WAIT_SLICES = 4000, SCHEDULER_CYCLE_S = 60 };

/* The jobs with one value of --by. */
struct wait_group {
    const char *key;
    size_t place; /* among the groups */
    VECTOR(double) waits_s;
    int64_t unknown_waits;
};

/* A type of GPU, or for CPU jobs a partition. */
struct wait_pool {
    const char *name;
    size_t place;                 /* among the pools */
    double held[WAIT_SLICES + 1]; /* the change in each slice */
};

/* Accounts, or users without one, are known by a hash. */
enum { MOST_OWNERS_OF_OWN_QOS = 3 };

struct qos_ends {
    int64_t hash;
    int64_t owners[MOST_OWNERS_OF_OWN_QOS + 1];
    size_t owner_count;
    VECTOR(int64_t) end_cycles; /* of its jobs; only while it has that few owners */
};

struct job_wait {
    const struct wait_group *group;
    const struct wait_pool *pool;
    const struct qos_ends *qos;
    int64_t owner;
    int64_t start_time, wait_s;
    int64_t eligible_s; /* the last part of the wait; UNKNOWN if that is not recorded */
    int64_t amount;     /* of its pool */
};

struct wait_tally {
    struct window span; /* the covered part of the window */
    int64_t slice_s;
    VECTOR(struct wait_group *) groups;
    VECTOR(struct wait_pool *) pools;
    VECTOR(struct qos_ends *) qos;
    VECTOR(struct job_wait) waits;
    VECTOR(uint64_t) ends; /* end_key() of each job's owner and last cycle */
    /* The jobs that the cutoff leaves out. */
    int64_t left_out_jobs;
    double left_out_cpu_s, left_out_gpu_s;
};

/* Never 0. */
static inline uint64_t end_key(int64_t hash, int64_t cycle)
{
    return ((uint64_t)hash + (uint64_t)cycle * 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9 | 1;
}

/* The first slice that begins at TIME or later. */
int64_t wait_slice_from(const struct wait_tally *tally, int64_t time);

/* BY is the choice of --by; with CPU the jobs are those without GPUs. */
int wait_tally_read(struct arena *arena, struct history *history, const char *by, bool cpu,
                    struct wait_tally *tally, struct error *err);
