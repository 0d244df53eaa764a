/* The store: named tables of Parquet files, and a manifest that says which of them count.
 *
 * Files never change once written. A writer adds new ones and then replaces the manifest, so a
 * reader needs no lock and always sees a whole store. docs/store.md has the format. */
#pragma once

#include "base/config.h"
#include "store/schema.h"

enum { STORE_FORMAT = 2 };
#define STORE_DATA "data"
#define STORE_OUTREACH "outreach" /* the ledger of mails about its jobs */
/* Not ".parquet", so that a search for such files finds only those that count, in runs/. */
#define STORE_ENDING ".part"

struct store_file {
    const char *name; /* within STORE_DATA */
    int64_t rows;
    int64_t layout; /* schema_layout() when it was written, or UNKNOWN */

    /* Only for runs. */
    const char *month;                 /* of submission: "2026-03", or "undated" */
    int64_t unfinished;                /* runs that wait or go on */
    int64_t first_time, last_time;     /* all its runs lie between them; UNKNOWN if undated */
    int64_t first_number, last_number; /* of its job numbers and array ids; UNKNOWN if none */
};

typedef VECTOR(struct store_file) store_files;

/* A file that a reader may still have open. */
struct retired_file {
    const char *name;
    int64_t retired_at;
};

/* A span of time that live ingests have covered. */
struct fetched_span {
    const char *scheduler;
    const char *cluster; /* may be NULL */
    int64_t since, until;
};

struct store {
    const char *path;
    bool exists; /* something was stored in it */
    int64_t updated_at;
    int64_t fed_until; /* the end of the last fetched span, or UNKNOWN */
    int64_t format;
    store_files tables[STORE_TABLES];
    VECTOR(struct retired_file) retired;
    VECTOR(struct fetched_span) fetched;
};

extern const struct config_key store_config_keys[];

/* OPTION if it is not NULL, else MUSTER_STORE, the configuration, or the user's data folder. */
int store_locate(struct arena *arena, const char *option, const struct config *config,
                 const char **path, struct error *err);
/* A store that is not there yet is empty, and no error. */
int store_open(struct arena *arena, const char *path, struct store *store, struct error *err);
int store_save_manifest(struct arena *arena, const struct store *store, unsigned mode,
                        struct error *err);
const char *store_manifest_path(struct arena *arena, const struct store *store);
const char *store_file_path(struct arena *arena, const struct store *store, const char *name);
/* A query for the rows in FILES, which is SQL for a path or a list of paths. It has the table's
 * present columns. Unless they ARE_CURRENT the files may lack some, and planning takes longer. */
const char *store_rows_sql(struct arena *arena, enum store_table table, const char *files,
                           bool are_current);
/* Whether all of the table's files have its present columns. */
bool store_is_current(const struct store *store, enum store_table table);
/* Adds a span, joining it to those of the same cluster that it touches. */
void store_add_fetched(struct arena *arena, struct store *store, struct fetched_span span);
