/* The demo's machines, people and jobs. Times are seconds from its present, so never above 0. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/units.h"

#define DEMO_CLUSTER "aurora"

enum hardware { A100, H100, L40S, V100, L4, CPU_ONLY, HARDWARE_COUNT };
enum { DEMO_MOST_NODES = 20, DEMO_MOST_JOB_NODES = 4 };
/* The first L4 nodes are the course's. Other jobs ask for the rest by a feature. */
enum { DEMO_COURSE_NODES = 2 };
#define DEMO_RESEARCH_FEATURE "research"

/* A row of alike nodes, named NAME-01 and so on. */
struct rack {
    const char *name;
    int nodes, gpus, gpu_gib, cpus, mem_gib, gpu_watts;
    double load; /* the share of it that people ask for, by the year's end */
};

enum habit {
    CAREFUL,
    NEVER_USES_GPU,
    TINY_MODELS,
    USES_ONE_GPU,
    STARVES_GPU,
    LEAVES_NOTEBOOKS,
    HOARDS_MEMORY,
    HOARDS_CORES,
    SPREADS_THIN,
    RUNS_SERIAL,
    USES_ONE_NODE,
    ASKS_FOR_WEEKS,
};

struct person {
    const char *name, *account;
    enum hardware hardware;
    int activity; /* relative to the others on that hardware */
    enum habit habit;
};

extern const struct rack demo_racks[HARDWARE_COUNT];
extern const struct person demo_people[];
extern const size_t demo_people_count;
const struct person *demo_person(const char *name);

struct demo_job {
    int64_t id, array_id, array_task; /* array_id is 0 outside arrays */
    const char *waiting_tasks;        /* "4-19%4", for the rest of a throttled array */
    const struct person *person;
    enum hardware hardware;
    const char *name, *partition, *qos, *final_state;
    const char *reason;                           /* why it waits */
    const char *dependency;                       /* on a job, by name */
    bool interactive, blocked;                    /* a blocked job never starts */
    int nodes, gpus, cpus, mem_gib;               /* the last three for each node */
    int64_t submit_s, start_s, length_s, limit_s; /* start_s is UNKNOWN while it waits */
    int placed_on[DEMO_MOST_JOB_NODES];

    /* How much of what it holds it uses, from 0 to 1; and on how many of its GPUs and nodes. */
    double cpu_use, mem_use, gpu_use, gpu_mem_use;
    int busy_gpus, busy_nodes;
};

struct demo_node {
    int gpus_held, cpus_held, mem_held_gib;
};

struct demo_cluster {
    struct arena *arena;
    int64_t now;                  /* the real time of its present */
    VECTOR(struct demo_job) jobs; /* in order of submission */
    struct demo_node nodes[HARDWARE_COUNT][DEMO_MOST_NODES];
};

/* A node that takes no jobs at present. */
struct demo_outage {
    enum hardware hardware;
    int node;
    const char *state, *reason;
};

/* NULL for a node in service. */
const struct demo_outage *demo_outage(enum hardware hardware, int node);

/* A year of submissions, and then what a scheduler would have made of them. */
void demo_submit_jobs(struct demo_cluster *cluster);
void demo_schedule_jobs(struct demo_cluster *cluster);

bool demo_job_runs(const struct demo_job *job);
const char *demo_node_name(struct arena *arena, enum hardware hardware, int node);
const char *demo_job_id(struct arena *arena, const struct demo_job *job);
const char *demo_job_nodes(struct arena *arena, const struct demo_job *job);
const char *demo_job_tres(struct arena *arena, const struct demo_job *job);

/* What sacct, squeue, sinfo and scontrol show reservation would print. */
void demo_print_history(const struct demo_cluster *cluster, struct buffer *out);
void demo_print_queue(const struct demo_cluster *cluster, struct buffer *out);
void demo_print_priorities(const struct demo_cluster *cluster, struct buffer *out);
void demo_print_shares(const struct demo_cluster *cluster, struct buffer *out);
void demo_print_nodes(const struct demo_cluster *cluster, struct buffer *out);
void demo_print_reservations(const struct demo_cluster *cluster, struct buffer *out);
/* A recording of each running job on each of its nodes. */
int demo_write_recordings(const struct demo_cluster *cluster, const char *folder,
                          struct error *err);
