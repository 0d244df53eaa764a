/* What the views of the history share. */
#pragma once

#include "query/coverage.h"
#include "query/prices.h"
#include "request/filters.h"
#include "request/history_source.h"
#include "request/live_source.h"
#include "request/window.h"

#define REPORT_PARAM_GROUPS \
    PARAM_GROUPS(&window_params, &filter_params, &history_params, &scheduler_params)

/* Opens the history for the request's window and filters, and opens DOC with a line that has its
 * title and states both, and what the history covers. DEFAULT_DAYS of 0 means all of the history.
 * If no window is named and the default holds no job at all, it becomes all of the history, and
 * (*HISTORY)->widened is set. */
int report_open(struct request *request, struct document *doc, int64_t default_days,
                struct history **history, struct error *err);
/* The same for a report that reads started_runs: a job must start in the window to be in it. */
int report_open_by_start(struct request *request, struct document *doc, int64_t default_days,
                         struct history **history, struct error *err);
/* The same without the opening line, and with all of the history as the default. */
int report_open_quietly(struct request *request, struct document *doc, struct history **history,
                        struct error *err);

/* A table that is not, or not yet, part of a document. */
#define REPORT_TABLE(arena, name, columns) table_create(arena, name, columns, ARRAY_LEN(columns))

/* One with the columns of FIRST and then those of SECOND that FIRST lacks. */
struct table *report_joined_table(struct arena *arena, const struct column *first,
                                  size_t first_count, const struct column *second,
                                  size_t second_count);
#define REPORT_JOINED_TABLE(arena, first, second) \
    report_joined_table(arena, first, ARRAY_LEN(first), second, ARRAY_LEN(second))

#define COST_COLUMN                                                                             \
    {                                                                                           \
        "cost", COLUMN_NUMBER, COLUMN_OPTIONAL, "the hours and energy at the configured prices" \
    }

/* The column's name for a choice of --by, and the words for it in a title. */
const char *report_key_column(const char *by);
const char *report_key_words(const char *by);
/* NAN if WHOLE is not more than 0. */
double report_percent(double part, double whole);
/* "1,234.5", or "unknown". */
const char *report_hours(struct arena *arena, double hours);
/* Fills the main table from a query of single jobs, which ends in ORDER BY and LIMIT $limit: no
 * more rows than --limit will keep, and an error if they are more than the front end allows. */
int report_fill_jobs(const struct request *request, struct history *history, const char *sql_path,
                     struct table *table, struct error *err);
