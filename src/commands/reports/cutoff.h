/* The cutoff of the reports that select jobs by their start: it leaves out short, failed and
 * cancelled jobs. */
#pragma once

#include "request/report.h"

extern const struct param_group cutoff_params;

#define CUTOFF_PARAM_GROUPS \
    PARAM_GROUPS(&cutoff_params, &window_params, &filter_params, &history_params, &scheduler_params)

struct cutoff_report {
    struct arena *arena;
    struct document *doc;
    struct history *history;
    int64_t min_elapsed_s;
    bool all_states;
    struct table *left_out; /* rows of jobs, cpu_hours and gpu_hours that add up to it */
};

/* Sets the request's cutoff for the macros of query/cutoff.sql. */
int cutoff_define(const struct request *request, struct history *history, struct error *err);
/* Like report_open(), and sets it. */
int cutoff_open(struct request *request, struct document *doc, int64_t default_days,
                struct cutoff_report *report, struct error *err);
/* Like history_table(), for a query that also counts what is left out, to save a second pass. It
 * has the columns passes_cutoff, jobs, cpu_hours and gpu_hours; TABLE gets the rows that pass. */
int cutoff_table(struct cutoff_report *report, const char *sql_path, const struct binding *bindings,
                 struct table **table, struct error *err);
/* Says what cutoff_table() left out. NOUN is what the report is about: "job", "GPU job". */
void cutoff_finish(const struct cutoff_report *report, const char *noun);
