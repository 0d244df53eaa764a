/* Past runs, ready to be queried, from wherever they came. query/views.sql defines the views
 * that queries read: all_runs, filtered_runs, started_runs, runs and counted_runs. */
#pragma once

#include "engine/loader.h"
#include "model/filter.h"
#include "query/definitions.h"
#include "store/small_table.h"

/* UNKNOWN leaves an end open. With both open, runs without dates count too. */
struct window {
    int64_t since;
    int64_t until; /* not included */
};

/* All that a viewer may see: their own runs, and those of these accounts. */
struct scope {
    const char *user;
    text_list accounts;
};

#define USUAL_CUTOFF_S 600

/* The jobs that query/cutoff.sql keeps. */
struct cutoff {
    int64_t min_elapsed_s;
    bool all_states; /* failed and cancelled ones too */
};

struct history {
    struct database *database;
    const struct store *store; /* NULL if query/history_load.h gave the runs */
    const char *file;          /* a file that is queried where it lies, or NULL */
    const char *source;        /* for people */
    const struct scope *scope; /* NULL if everything may be seen */
    struct window window;
    struct window asked; /* the span that a scheduler was just asked for; else empty */
    bool is_partial;     /* and it hid some people's jobs */
    struct filter filter;
    struct cutoff cutoff; /* see history_set_cutoff() */
    bool widened;         /* the default window held no job, so WINDOW is all of the history */
    /* Set by request/report.h. */
    const struct coverage *coverage;
    const struct prices *prices;
    struct definitions *definitions;

    const struct config *config;
    struct shapes *shapes;        /* NULL until they are needed */
    small_table *small_tables;    /* one for each store_table; likewise */
    bool has_table[STORE_TABLES]; /* made when first needed */
    const struct map *file_names; /* NULL for any */
    const text_list *job_numbers; /* NULL for any */
};

/* Sets up the views for a history whose fields are filled in. Call it again after a change. */
int history_select(struct history *history, struct error *err);
/* Once, before the first selection. */
int history_prepare(struct history *history, const struct config *config, struct error *err);
int history_set_cutoff(struct history *history, struct cutoff cutoff, struct error *err);
/* The names of the parts of the selection that are set, as a comma list: since, users, scope... */
const char *history_parts(const struct history *history);
/* Runs the embedded query at SQL_PATH, and adds its rows to TABLE unless that is NULL.
 * query/definitions.h and query/rollup.h say what the query may hold. */
int history_fill(struct history *history, const char *sql_path, const struct binding *bindings,
                 struct table *table, struct error *err);
/* Gives its rows as a new table with the query's own columns, in the database's arena. */
int history_table(struct history *history, const char *sql_path, const struct binding *bindings,
                  struct table **table, struct error *err);
/* The same for SQL of our own making, and in ARENA. */
int history_query(struct history *history, struct arena *arena, const char *sql,
                  const struct binding *bindings, struct table **table, struct error *err);
/* Streams the rows of an embedded query, as query_unload() does. */
int history_unload(struct history *history, const char *sql_path, const struct binding *bindings,
                   const struct record_type *type, record_taker *take, void *context,
                   struct error *err);
/* The same as query_visit() does. */
int history_visit(struct history *history, const char *sql_path, const struct binding *bindings,
                  const struct record_type *type, records_visitor *visitor, void *context,
                  struct error *err);
/* From now on only runs with these job numbers or array ids are needed; others may be left out. */
void history_narrow_to_jobs(struct history *history, const text_list *numbers);
/* The store's files of runs that reach into the window, or ALL of them. */
store_file_list history_files(const struct history *history, bool all);
/* Every file that a query may have to open. */
text_list history_paths(const struct history *history);

/* What the nodes were made of, and the rows of one of the small tables of model/site.h. Queries
 * have them as the tables node_shapes and outages. */
int history_shapes(struct history *history, const struct shapes **shapes, struct error *err);
int history_small_table(struct history *history, enum store_table table, const small_table **rows,
                        struct error *err);
/* The comma list ACCOUNTS with all accounts below them, as far as the history has their tree. */
int history_subaccounts(struct history *history, const char *accounts, const char **all,
                        struct error *err);
