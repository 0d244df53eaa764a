/* Where a view gets past jobs: --db, the store, or with no store yet the scheduler. */
#pragma once

#include "query/history.h"
#include "request/command.h"

struct reading;

extern const struct param_group history_params;

/* For what a history file does not say itself. `history_params` has these too. */
#define READING_PARAMS                                                                          \
    {"fields", PARAM_TEXT, "A,B,...", .flags = PARAM_LOCAL,                                     \
     .help = "the columns of a sacct dump that has no header"},                                 \
        {"timezone", PARAM_TEXT, "ZONE", .flags = PARAM_LOCAL,                                  \
         .help = "the zone of a file's times, such as Europe/Oslo; else the local one"},        \
    {                                                                                           \
        "date-order", PARAM_CHOICE,                                                             \
            .choices = "dmy,mdy", .flags = PARAM_LOCAL,                                         \
            .help = "whether a file's dates such as 01/02/2026 have the day or the month first" \
    }

/* The store that the request means, which need not exist. */
int request_store_path(const struct request *request, const char **path, struct error *err);
/* Opens that store. The site's store is taken not to exist for a caller who may not read it. */
int request_store(const struct request *request, struct store *store, struct error *err);
/* Opens the history for WINDOW and FILTER, which need not be the request's. DOC may be NULL. */
int request_history_of(struct request *request, struct document *doc, struct window window,
                       const struct filter *filter, struct history **history, struct error *err);
/* The runs of some jobs, by their plain numbers, straight from the scheduler's accounting. */
int request_accounted_history(struct request *request, const text_list *job_numbers,
                              struct history **history, struct error *err);
/* What the parameters of READING_PARAMS say. */
int request_reading(struct request *request, struct reading *reading, struct error *err);
