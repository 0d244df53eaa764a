/* Getting tasks of a batch into the queue, for `submit` and for `batch retry`. */
#pragma once

#include "request/command.h"
#include "schedulers/submitter.h"

struct dispatch {
    struct request *request;
    struct document *doc;
    const struct submitter *submitter;
    struct submission submission;
    task_list tasks;
    int64_t attempt;
    unsigned chosen; /* enum chosen */
    bool dry_run;
};

/* --dry-run, --no-check and --wait. */
extern const struct param_group dispatch_params;

/* For a first attempt, as yet without tasks. */
void dispatch_init(struct dispatch *dispatch, struct request *request, struct document *doc,
                   const struct submitter *submitter, struct batch *batch);
/* Checks the request against the cluster, and makes the scheduler's plan. Changes nothing. */
int dispatch_prepare(struct dispatch *dispatch, struct error *err);
/* Finds the mistakes in the output options that would otherwise show only after queueing. */
int dispatch_check_output(const struct dispatch *dispatch, struct error *err);
/* Adds to the document what would be sent. */
void dispatch_preview(struct dispatch *dispatch);
/* Sends part after part, recording each. The error says what was queued before it. */
int dispatch_send(struct dispatch *dispatch, struct error *err);
/* Whether any task of this attempt is in the queue, or may be. */
bool dispatch_reached_queue(const struct dispatch *dispatch);
/* The ids of this attempt's jobs. */
text_list dispatch_job_ids(const struct dispatch *dispatch);
/* Says what was or would be submitted, with the table `batch` and the scheduler's notes. */
void dispatch_report(struct dispatch *dispatch);
/* Only the table. */
void dispatch_add_table(const struct dispatch *dispatch, struct document *doc);
