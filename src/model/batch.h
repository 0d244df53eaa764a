/* Numbered tasks that were submitted together, and what has become of them. */
#pragma once

#include "model/job_request.h"
#include "model/run.h"

/* Ascending. */
typedef VECTOR(int64_t) task_list;

enum part_outcome {
    PART_UNKNOWN, /* it was sent, and no clear answer came */
    PART_QUEUED,
    PART_REFUSED,
};

/* The tasks that went to the scheduler in one call. */
struct batch_part {
    task_list tasks;
    int64_t offset;  /* in a job array, a task's index is its number less this */
    int64_t attempt; /* from 1; a retry makes new parts */
    enum part_outcome outcome;
    const char *job_id;
    const char *cluster; /* if the scheduler named one */
    const char *host;    /* the machine that sent it */
    int64_t mem_bytes;   /* the limits that these tasks ran under */
    int64_t time_limit_s;
    bool cancelled;
    bool found; /* its outcome was unknown until this look at the queue */
};

struct grid_axis {
    const char *name;
    text_list values;
};

/* A sweep's parameters. The last varies fastest, and each combination has as many tasks. */
struct grid {
    VECTOR(struct grid_axis) axes;
};

struct batch {
    const char *id;     /* the folder's name */
    const char *folder; /* absolute */
    const char *name;
    const char *user;
    const char *scheduler; /* as --scheduler takes it */
    const char *work_folder;
    const char *code_folder; /* where its tasks run, if that is a copy; else NULL */
    const char *commit;      /* of the work folder, or NULL */
    struct grid grid;
    int64_t created_us; /* since the epoch */
    int64_t tasks;
    struct job_request job;            /* of the latest attempt */
    VECTOR(struct batch_part *) parts; /* in the order of sending */
};

typedef VECTOR(struct batch *) batch_list;

/* A task's latest attempt. */
struct task_status {
    const char *state; /* Slurm's word for it, or HELD, NOT_QUEUED or UNKNOWN */
    const char *reason;
    const char *node;
    const char *id;        /* as users know it */
    const char *source_id; /* the scheduler's own, where that differs */
    int64_t exit_code;
    int64_t start_time;
    int64_t end_time;
    int64_t mem_used_bytes; /* its peak, if the scheduler said so as it ended it; else 0 */
    bool in_queue;          /* the scheduler would run it, or is running it */
    const struct batch_part *part;
    size_t position; /* among the part's tasks */
};

#define TASK_STATUS_NONE \
    ((struct task_status){.exit_code = UNKNOWN, .start_time = UNKNOWN, .end_time = UNKNOWN})

/* What is known of a task that was sent, as a record of the history. */
struct run task_as_run(const struct task_status *task);

/* "FOLDER/7.out" for the ending "out". */
const char *batch_task_path(struct arena *arena, const struct batch *batch, int64_t task,
                            const char *ending);
/* The scheduler's own file for a part. */
const char *batch_part_path(struct arena *arena, const struct batch *batch,
                            const struct batch_part *part);

/* What a parameter is in one of TASKS tasks. */
const char *grid_value(const struct grid *grid, size_t axis, int64_t task, int64_t tasks);

/* The cluster that the scheduler named last, or NULL. */
const char *batch_cluster(const struct batch *batch);

/* "0-4,7,9-10", of the numbers less OFFSET. */
const char *task_list_format(struct arena *arena, const task_list *tasks, int64_t offset);
/* The same for people: "task 3", "tasks 0-4,7"; a long list is cut short. */
const char *task_list_describe(struct arena *arena, const task_list *tasks);
/* Ranges may come in any order. Fails for other text, and for a number of LIMIT or more. */
int task_list_parse(struct arena *arena, const char *text, int64_t limit, task_list *tasks);
