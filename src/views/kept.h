/* Reports that select jobs by their start, and leave out the short, failed and cancelled ones. */
#pragma once

#include "views/report.h"

extern const struct param_group kept_params;

#define KEPT_PARAM_GROUPS \
    PARAM_GROUPS(&kept_params, &window_params, &filter_params, &history_params, &scheduler_params)

struct kept_report {
    struct arena *arena;
    struct document *doc;
    struct history *history;
    int64_t min_elapsed_s;
    bool all_states;
    struct table *left_out; /* rows of jobs, cpu_hours and gpu_hours that add up to it */
};

/* Like report_open(), and defines the macros of views/kept.sql. */
int kept_open(struct request *request, struct document *doc, int64_t default_days,
              struct kept_report *report, struct error *err);
/* Like history_fill(), for a query that also counts what is left out, to save a second pass. It has
 * the further columns is_kept, jobs, cpu_hours and gpu_hours; only kept rows go into TABLE. */
int kept_fill(struct kept_report *report, const char *sql_path, const struct binding *bindings,
              struct table *table, struct error *err);
/* Says what kept_fill() left out. NOUN is what the report is about: "job", "GPU job". */
void kept_finish(const struct kept_report *report, const char *noun);
