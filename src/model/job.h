/* A job in the queue, as any scheduler's reader describes it. */
#pragma once

#include "model/gpu.h"
#include "model/reason.h"

enum job_phase {
    JOB_UNCLEAR, /* a state word that we do not know: left out of the totals, with a note */
    JOB_WAITING,
    JOB_HOLDING, /* has its resources: running, starting up or suspended */
    JOB_ENDED,
};

/* Resources are held if the job holds any, else asked for; they are for one array task. */
struct job {
    const char *id;        /* as users know it: 11_0, 11_[2-9%2], 27+0, 40.3 */
    const char *source_id; /* the scheduler's own, where that differs */
    const char *user;
    const char *account;
    const char *partition; /* a comma list while it waits */
    const char *qos;
    const char *name;
    const char *kind;                  /* batch, interactive, or the scheduler's type of task */
    const char *state;                 /* Slurm's upper-case word */
    const char *reason;                /* why it waits, in the scheduler's words */
    const struct reason *typed_reason; /* what those mean; read it with job_reason() */
    const char *node_list;
    const char *reservation;
    const char *dependency;
    const char *constraints;    /* node features, or a requirements expression */
    const char *licences;       /* "matlab:2,abaqus"; read only while some job waits for one */
    const char *required_nodes; /* a host list */
    const char *planned_nodes;  /* those that the scheduler means to start it on, at start_time */
    enum job_phase phase;
    bool exclusive; /* shares its nodes with no other user */

    int64_t tasks; /* array tasks that this record stands for */
    int64_t nodes;
    int64_t cpus;
    int64_t processes; /* that share its CPUs: Slurm calls them tasks */
    int64_t mem_bytes;
    int64_t gpus;
    gpu_set gpu_types;    /* adds up to gpus */
    int64_t gpus_awaited; /* what a partly scheduled job still waits for */
    const char *gpus_per; /* what it asked for GPUs by: "job", "node", "task", "socket" or NULL */
    int64_t gpus_each;    /* and how many for each of those */
    int64_t shards;       /* shares of a GPU */
    int64_t cpu_slots;    /* slots that are not GPUs */

    int64_t priority;
    int64_t submit_time;
    int64_t start_time; /* the scheduler's estimate while it waits */
    int64_t end_time;   /* at the latest */
    int64_t time_limit_s;

    const struct live_use *use; /* what the queue tells of its use; mostly NULL */
    text_list node_names;       /* of a holding job; filled by snapshot_finish() */
};

/* One task, of which nothing is known. */
void job_init(struct job *job);
/* Sets the state and the phase that follows from it. */
void job_set_state(struct job *job, const char *state);
enum job_phase job_state_phase(const char *state);
/* The full word for a state in any case, or for Slurm's short code. NULL if it is neither. */
const char *job_state_word(const char *text);
text_list job_state_words(struct arena *arena);
/* CAUSE_UNSTATED if the scheduler gives none. */
struct reason job_reason(const struct job *job);
/* Sets the total, and counts what TYPES leaves over under the unknown type. */
void job_set_gpus(struct arena *arena, struct job *job, int64_t total, gpu_set types);
/* How many tasks an id stands for: 9 for 111_[2-10%3], 1 for a plain id. */
int job_id_tasks(const char *id, int64_t *tasks);
/* Whether the range in an id such as 111_[2-10:2,14%3] has that task. ID may be NULL. */
bool job_id_has_task(const char *id, int64_t task);
/* The type of its GPUs, if they have just one. */
const char *job_gpu_type(const struct job *job);
