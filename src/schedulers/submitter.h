/* How a scheduler takes jobs from us, tells of them and gives them up. */
#pragma once

#include "model/batch.h"
#include "schedulers/scheduler.h"

/* One attempt to queue tasks of a batch. */
struct submission {
    struct runner *runner;
    struct batch *batch;
    const struct snapshot
        *cluster;             /* there unless checks are off and the job needs no view of it */
    const char *cluster_name; /* where it goes, if not to this machine's; may be a comma list */
    bool has_command;         /* an interactive one runs task 0, not a shell */
    bool unchecked;           /* queue it even if it seems that it can never start */

    /* Jobs that must have ended first. Those of after_batch must also have succeeded. */
    const struct batch *after_batch;
    text_list after_success;
    text_list after_any;

    bool reshaped;     /* prepare() found raw options that change what or where it asks for */
    size_t task_count; /* in this attempt */
    text_list notes;   /* for the user, as whole sentences */
    void *plan;        /* the submitter's own, from prepare() */
};

/* What is sent for one part. */
struct job_file {
    const char *text;        /* goes into NUM.job */
    const char *const *argv; /* the call that sends it; NULL if it is no program */
    const char
        *wait_script; /* goes into NUM.wait_script, for a helper job that lets the part start */
};

/* A task that the scheduler has, or had until lately. */
struct queued_task {
    const char *batch_id;
    const char *job_id; /* of its part */
    int64_t index;      /* as task_index() counts; UNKNOWN stands for all of the part's tasks */
    struct task_status status;
};

typedef VECTOR(struct queued_task) queued_list;

/* A job or a task of an array, whoever's tool submitted it. */
struct found_job {
    struct task_status status; /* without a part */
    const char *group_id;      /* of its array or cluster; else its own */
    const char *name, *user;
    const char *cluster; /* NULL for this machine's */
    const char *folder;  /* where it runs */
    int64_t submit_time;
    bool is_unstarted;  /* so a file of its output's name is another job's */
    bool is_superseded; /* a task of a batch, in an attempt before its latest */

    const char *out_path, *err_path; /* NULL for none; set by locate_output(), if there is one */
    const char *out_pattern, *err_pattern, *launch_line; /* what that goes by */
    bool is_located;
};

typedef VECTOR(struct found_job) found_list;

struct job_query {
    const char *number; /* of a job or an array; if NULL, the recent jobs of USER */
    const char *user;
    const char *name; /* those of other names may be left out; may be NULL */
    bool with_ended;  /* also those that have left the queue */
};

/* What a job script asks for. */
struct script_request {
    struct job_request *job; /* changed in place */
    const char *decided;     /* a comma list of muster's options that were given, and so win */
    const char *lacks;       /* those that the scheduler cannot honour */
    bool is_foreign;         /* the script was written for another scheduler */

    const char *name;
    text_list array; /* for each of its tasks, shell assignments that tell it which it is */
    text_list unhonoured;
    bool names_output;
};

/* How a scheduler's users write their request into a script. */
struct script_dialect {
    const char *mark; /* starts each directive */
    text_list (*find)(struct arena *arena, const char *script);
    int (*apply)(struct arena *arena, const text_list *directives, struct script_request *asked,
                 struct error *err);
};

/* What a scheduler puts into a job's environment. */
struct job_variables {
    const char *sign;     /* set in every job */
    const char *starts;   /* a comma list of how their NAME=VALUE start */
    const char *settings; /* the names among those that are settings, not facts of the job */
};

struct submitter {
    const char *scheduler;
    const char *title;
    const char *folder;        /* where batches go unless the user says */
    const char *lacks;         /* a comma list of the options that it cannot honour */
    bool in_containers;        /* tasks do not see this machine's programs */
    bool drops_long_variables; /* those of several lines, and exported shell functions */
    bool needs_gpu_map;        /* it needs the snapshot to turn GPU memory into nodes */
    bool counts_by_position;   /* a task's index is its place in the part */
    bool knows_only_task_ids;  /* a part's own id cannot be cancelled or waited for */
    const char *unmade_reason; /* of a queued task that is not yet a job; may be NULL */
    const char *launcher_mark; /* starts the lines that its launcher adds to a log; may be NULL */
    struct job_variables job_variables;
    const struct script_dialect *dialect; /* may be NULL */

    /* Learns the site's limits and checks the request, which it may complete. Changes nothing. */
    int (*prepare)(struct submission *submission, struct error *err);
    /* Shortens PART, which has all the tasks that are left, to what one call can take. */
    void (*cut)(const struct submission *submission, struct batch_part *part);
    /* PREVIOUS is the job of this attempt's part before, or NULL. */
    struct job_file (*describe)(const struct submission *submission, const struct batch_part *part,
                                const char *previous);
    /* Sets the part's outcome, whether or not it fails. */
    int (*send)(struct submission *submission, struct batch_part *part, const struct job_file *file,
                struct error *err);
    /* The caller's tasks in these batches, in a fixed number of calls. */
    int (*read_queue)(struct runner *runner, const batch_list *batches, queued_list *queue,
                      struct error *err);
    int (*cancel)(struct runner *runner, const char *cluster, const text_list *ids,
                  struct error *err);

    /* Each of these may be NULL. */

    /* Changes JOB as its raw options would, and puts into EXTRAS what no field can say. */
    void (*read_raw)(struct arena *arena, struct job_request *job, text_list *extras);
    /* What a task's id is, when the queue does not say. */
    const char *(*task_id)(struct arena *arena, const struct batch_part *part, size_t position);
    /* Reads NUM.log where the scheduler writes it, in place of our wrapper. */
    void (*read_log)(struct arena *arena, char *text, struct task_status *status);
    /* The state that the scheduler's last words in NUM.err stand for, or NULL. Sets *PEAK_BYTES if
     * they tell it. */
    const char *(*read_last_words)(const char *text, int64_t *peak_bytes);
    /* How a node spells a path of this machine; NULL if it cannot see it. */
    const char *(*node_path)(const struct submission *submission, const char *path);
    /* A program that gives a shell on a node, by way of task 0. */
    struct job_file (*shell)(const struct submission *submission);
    /* A program that gives a shell beside a running job. */
    const char *const *(*attach)(struct arena *arena, const struct found_job *job);
    /* Adds one for each task. That there is none is no error. */
    int (*find_jobs)(struct runner *runner, const struct job_query *query, found_list *jobs,
                     struct error *err);
    void (*locate_output)(struct arena *arena, struct found_job *job);
};

void submission_note(struct submission *submission, const char *format, ...) PRINTF_LIKE(2, 3);

/* What JOB really asks for, raw options included, in words. */
const char *submitter_describe_request(struct arena *arena, const struct submitter *submitter,
                                       const struct job_request *job);

/* For submitters. */

/* Ends WORDS in NULL, and gives them as an argument vector. */
const char *const *argv_finish(struct arena *arena, text_list *words);
/* The outcome of a program that did not give a job's id, with its message in ERR. It counts as
 * refused only if the program ended by itself and says none of DOUBTS, which ends in NULL. */
enum part_outcome part_outcome_of(const struct process *process, const char *const *doubts,
                                  struct error *err);
/* Passes on what a program said although it succeeded. */
void submission_relay(struct submission *submission, const struct process *process);
