/* One run of one job: a row of the history. store/schema.c maps it to the store's columns. */
#pragma once

#include "base/error.h"
#include "base/zone.h"
#include "model/gpu.h"

enum truth { TRUTH_UNKNOWN, TRUTH_NO, TRUTH_YES };

struct run_step {
    const char *step; /* batch, extern, 0, 1, ... */
    const char *name;
    const char *state;
    int64_t exit_code;
    int64_t elapsed_s;
    int64_t tasks;
    double cpu_time_s;
    int64_t mem_used_bytes;
};

/* Whether it was launched within the job, and so may come and go, unlike the job's own script. */
static inline bool step_is_numbered(const struct run_step *step)
{
    return step->step && *step->step >= '0' && *step->step <= '9';
}

struct node_use {
    const char *node;
    int64_t cpus;
    double cpu_time_s;
    int64_t mem_bytes;
    int64_t mem_used_bytes;
};

struct gpu_use {
    const char *node;
    const char *gpu; /* the device's name on that node */
    double util_pct;
    int64_t mem_bytes;
    int64_t mem_used_bytes;
};

struct run {
    int64_t line;          /* where a reader found it, for messages; not stored */
    bool in_repeated_hour; /* one of its local times could mean two moments; not stored */
    bool is_stored;        /* a merge found it in the store; not stored */
    const char *cluster;
    const char *scheduler;
    const char *scheduler_release; /* such as 24.11.5 */
    const char *id;                /* as users know it: 117_5 */
    const char *source_id;         /* the source's own: 122 */
    int64_t job_number;            /* source_id as a number */
    int64_t array_id;              /* 117 */
    int64_t array_task;            /* 5 */
    int64_t array_throttle;        /* the most tasks of its array that may run at once */
    int64_t tasks;                 /* more than 1 for a range of waiting array tasks */

    const char *name;
    const char *user;
    const char *account;
    const char *partition;
    const char *qos;
    const char *kind;        /* batch, interactive, or the scheduler's type of task */
    const char *application; /* of an interactive job: shell, jupyter, ... */
    const char *constraints;

    const char *state; /* Slurm's upper-case word */
    int64_t exit_code;
    int64_t exit_signal;
    enum truth preempted;

    int64_t submit_time;
    int64_t eligible_time;
    int64_t start_time; /* UNKNOWN if it never started */
    int64_t end_time;   /* UNKNOWN while unfinished */
    int64_t seen_time;  /* of an unfinished one: when its source last told of it */
    int64_t elapsed_s;
    int64_t time_limit_s;

    /* Asked for. Amounts are for the whole job unless they say otherwise. */
    int64_t req_nodes;
    int64_t req_cpus;
    int64_t req_mem_bytes;
    int64_t req_gpus;
    const char *req_gpu_type;
    int64_t req_gpu_mem_bytes; /* for each GPU */

    /* Allocated; 0 if it never started. */
    int64_t nodes;
    const char *node_list;
    int64_t cpus;
    int64_t mem_bytes;
    int64_t gpus;
    const char *gpu_type; /* the first */
    gpu_set gpu_types;    /* only where there are several */
    int64_t mig_slices;
    int64_t gpu_mem_bytes; /* of all its GPUs, if the source says; else the catalogue decides */
    /* A comma list of those of cpus, mem_bytes and gpus for which the source had only the request.
     */
    const char *assumed_from_request;

    /* Used. Each kind of figure has its source, a short name that measure/sources.h ranks, and its
     * cover: the share of the job's nodes, or GPUs, that the source saw. A cover of NAN means that
     * the source does not say. */
    double cpu_time_s;
    const char *cpu_source;
    double cpu_cover_pct;
    int64_t mem_used_bytes;     /* peak */
    int64_t fullest_node_bytes; /* at most, where the source tells that but has no node_use */
    enum truth mem_estimated;
    const char *mem_source;
    double mem_cover_pct;
    double gpu_util_pct;        /* mean over time and GPUs */
    int64_t gpu_mem_used_bytes; /* peak, summed over its GPUs */
    const char *gpu_source;
    double gpu_cover_pct;
    double gpu_peak_pct; /* the scheduler's peak, per GPU: tells "never used", but is no average */
    double energy_j;

    VECTOR(struct node_use) node_use;
    VECTOR(struct gpu_use) gpu_use;
    VECTOR(struct run_step) steps;
};

/* What a node was made of, from when it was first seen so until it was last. */
struct node_shape {
    const char *cluster;
    const char *node;
    int64_t first_seen;
    int64_t last_seen;
    const char *partitions;
    int64_t cpus;
    int64_t mem_bytes;
    int64_t gpus;
    const char *gpu_type; /* the first */
    gpu_set gpu_types;    /* all of them */
    const char *features; /* a comma list */
};

/* Where a reader sends what it reads. Nothing that is passed is kept beyond the call. */
struct run_sink {
    int (*add)(struct run_sink *sink, const struct run *run, struct error *err);
    /* A record that cannot be read. Returning -1 stops the reader. */
    int (*reject)(struct run_sink *sink, int64_t line, const char *record, const char *cause,
                  struct error *err);
    /* What the person should know about the source, as a whole sentence. */
    void (*note)(struct run_sink *sink, const char *sentence);
};

/* A run's times as a source has them, where a local time may mean either of two moments. */
struct run_times {
    struct moments submit, eligible, start, end;
};

/* One task, of which nothing is known. */
void run_init(struct run *run);
/* Sets id, tasks and the array fields. */
int run_set_id(struct run *run, const char *id);
/* Sets gpus, gpu_type, gpu_types and mig_slices; what TYPES leaves over is of unknown type. */
void run_set_gpus(struct arena *arena, struct run *run, int64_t total, gpu_set types);
/* Picks the moments that keep the times in order and agree best with elapsed_s, which it then
 * fills in if the source gave none. */
void run_set_times(struct run *run, const struct run_times *times);
/* For a run that waits, or ended while it waited: it holds nothing. */
void run_set_never_started(struct run *run);
void run_set_assumed(struct run *run, bool cpus, bool mem_bytes, bool gpus);
/* False if it waits or runs, or if that is not known. */
bool run_has_ended(const struct run *run);
enum truth run_is_interactive(const struct run *run);
/* The span from its submission to its end, as far as it is known. UNKNOWN without any date. */
int64_t run_first_time(const struct run *run);
int64_t run_last_time(const struct run *run);
/* Whether its elapsed time is not that from its start to its end, and no restart explains it. */
bool run_times_disagree(const struct run *run);
/* Whether it ran so far past its limit that accounting must have missed its end. */
bool run_is_runaway(const struct run *run);

/* Rejects a record for CAUSE; but a usage error is the whole source's, and stops the reader. */
int run_sink_refuse(struct run_sink *sink, int64_t line, const char *record,
                    const struct error *cause, struct error *err);

/* A sink that drops rejections and notes. */
struct run_sink run_sink_quiet(int (*add)(struct run_sink *, const struct run *, struct error *));

/* A sink that hands rejections and notes on unchanged. Its `add` is the caller's. */
struct run_relay {
    struct run_sink sink;
    struct run_sink *next;
};

struct run_relay run_relay_to(struct run_sink *next,
                              int (*add)(struct run_sink *, const struct run *, struct error *));
