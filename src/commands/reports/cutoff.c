#include "commands/reports/cutoff.h"

#include <glib.h>
#include <math.h>

const struct param_group cutoff_params = {
    "Jobs that count",
    (const struct param[]){
        {"min-elapsed", PARAM_DURATION, "TIME", .fallback = G_STRINGIFY(USUAL_CUTOFF_S),
         .help = "only jobs that ran longer than this; a bare number is seconds"},
        {"all-states", PARAM_SWITCH, .help = "failed and cancelled jobs too; --state implies it"},
        {0},
    },
};

static const struct column left_out_columns[] = {
    {"jobs", COLUMN_COUNT, 0, "jobs that were left out as short, failed or cancelled"},
    {"cpu_hours", COLUMN_NUMBER, 0, "their CPU hours"},
    {"gpu_hours", COLUMN_NUMBER, 0, "their GPU hours"},
};

static bool takes_all_states(const struct args *args)
{
    return args_switch(args, "all-states") || args_given(args, "state");
}

int cutoff_define(const struct request *request, struct history *history, struct error *err)
{
    struct cutoff cutoff = {args_integer(&request->args, "min-elapsed"),
                            takes_all_states(&request->args)};

    return history_set_cutoff(history, cutoff, err);
}

int cutoff_open(struct request *request, struct document *doc, int64_t default_days,
                struct cutoff_report *report, struct error *err)
{
    *report = (struct cutoff_report){
        .arena = request->arena,
        .doc = doc,
        .min_elapsed_s = args_integer(&request->args, "min-elapsed"),
        .all_states = takes_all_states(&request->args),
        .left_out = REPORT_TABLE(request->arena, "left_out", left_out_columns),
    };
    if (report_open_by_start(request, doc, default_days, &report->history, err) < 0)
        return -1;
    return cutoff_define(request, report->history, err);
}

int cutoff_table(struct cutoff_report *report, const char *sql_path, const struct binding *bindings,
                 struct table **table, struct error *err)
{
    struct table *rows;

    if (history_table(report->history, sql_path, bindings, &rows, err) < 0)
        return -1;
    *table = table_create(report->arena, rows->name, rows->columns, rows->column_count);
    for (size_t row = 0; row < table_rows(rows); row++)
        table_copy_row(table_integer(rows, row, "passes_cutoff") ? *table : report->left_out, rows,
                       row);
    return 0;
}

void cutoff_finish(const struct cutoff_report *report, const char *noun)
{
    struct arena *arena = report->arena;
    struct table *total = DOCUMENT_TABLE(report->doc, "left_out", left_out_columns);
    int64_t jobs = llround(table_sum(report->left_out, "jobs"));
    double cpu_hours = table_sum(report->left_out, "cpu_hours"),
           gpu_hours = table_sum(report->left_out, "gpu_hours");

    total->detail = true;
    table_put_integer(total, jobs);
    table_put_real(total, cpu_hours);
    table_put_real(total, gpu_hours);
    if (jobs)
        document_note(report->doc,
                      "Left out: %s that %sran for %s or less, with %s CPU hours and %s GPU hours.",
                      count_of(arena, jobs, noun),
                      report->all_states ? "" : "failed, got cancelled or ",
                      duration_format(arena, report->min_elapsed_s), report_hours(arena, cpu_hours),
                      report_hours(arena, gpu_hours));
}
