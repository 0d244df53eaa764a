/* DuckDB in our own process, as a query engine. It keeps nothing: the store is Parquet files. */
#pragma once

#include "base/config.h"
#include "document/table.h"
#include "engine/libduckdb.h"

struct database {
    struct arena *arena;
    duckdb_database instance;
    duckdb_connection connection;
    int visits; /* calls of query_visit() so far */
};

/* A value for the parameter $NAME. Unknown values are bound as NULL. */
struct binding {
    const char *name;
    enum column_type type;
    union cell value;
    const text_list *list; /* if set, a VARCHAR[] */
};

#define BIND_TEXT(name, value)                     \
    {                                              \
        name, COLUMN_TEXT, {.text = (value)}, NULL \
    }
#define BIND_INTEGER(name, value)                      \
    {                                                  \
        name, COLUMN_COUNT, {.integer = (value)}, NULL \
    }
#define BIND_BOOLEAN(name, value)                        \
    {                                                    \
        name, COLUMN_BOOLEAN, {.integer = (value)}, NULL \
    }
#define BIND_TIME(name, value)                        \
    {                                                 \
        name, COLUMN_TIME, {.integer = (value)}, NULL \
    }
#define BIND_REAL(name, value)                       \
    {                                                \
        name, COLUMN_NUMBER, {.real = (value)}, NULL \
    }
#define BIND_LIST(name, list)                   \
    {                                           \
        name, COLUMN_TEXT, {.text = NULL}, list \
    }
#define BINDINGS(...) ((const struct binding[]){__VA_ARGS__, {0}})

extern const struct config_key database_config_keys[];

/* How many threads the configuration allows. */
size_t database_threads(const struct config *config);
/* It closes with the arena. */
int database_open(struct arena *arena, const struct config *config, struct database **database,
                  struct error *err);

/* Lowers the limit on memory to this much for each thread, unless the configuration sets one. */
int database_spill_sooner(struct database *database, const struct config *config,
                          int64_t thread_bytes, struct error *err);
/* If FAILURE was for lack of memory, puts the limit back and gives true: a file with millions of
 * steps does not fit under the lower one. */
bool database_may_retry(struct database *database, const struct config *config,
                        const struct error *failure);

/* SQL is one statement or several. BINDINGS may be NULL, and may have more than SQL uses. */
int database_run(struct database *database, const char *sql, const struct binding *bindings,
                 struct error *err);
/* Also adds the last statement's rows to TABLE, whose columns it must have, by name. */
int database_fill(struct database *database, const char *sql, const struct binding *bindings,
                  struct table *table, struct error *err);
/* Gives those rows as a new table with the query's own columns, in the database's arena. */
int database_table(struct database *database, const char *sql, const struct binding *bindings,
                   struct table **table, struct error *err);
/* The last statement's result, for the caller to destroy if this succeeds. */
int database_query(struct database *database, const char *sql, const struct binding *bindings,
                   duckdb_result *result, struct error *err);
/* The same for one statement, whose rows are made only as they are fetched. */
int database_stream(struct database *database, const char *sql, const struct binding *bindings,
                    duckdb_result *result, struct error *err);
/* Turns DuckDB's message into an error of one line. */
int database_error(const char *message, struct error *err);
/* PATH as DuckDB's readers must be given it: they take * ? [ for patterns, and x:// for a URL. */
const char *database_file_pattern(struct arena *arena, const char *path);
/* PATH so that DuckDB takes it for a plain file. */
const char *database_file_path(struct arena *arena, const char *path);
/* TEXT in quotes, for the few statements, such as ATTACH, that take no parameter. */
const char *database_literal(struct arena *arena, const char *text);
