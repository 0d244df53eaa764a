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
    int64_t layout;       /* schema_layout() when it was written, or UNKNOWN */
    int64_t bytes, crc32; /* UNKNOWN until it is committed, and in format 1 */

    /* Set by store/integrity.h, and not in the manifest. */
    bool is_examined;
    const char *damage; /* "is missing" and the like, or NULL */

    /* Only for runs. */
    const char *cluster;               /* if all its runs have the same */
    const char *filled;                /* for each column 1, or 0 if no run has it; may be NULL */
    int64_t restored_rows;             /* of a damaged file, the runs that were ingested again */
    const char *month;                 /* of submission: "2026-03", or "undated" */
    int64_t unfinished;                /* runs that wait or go on */
    int64_t first_time, last_time;     /* all its runs lie between them; UNKNOWN if undated */
    int64_t first_number, last_number; /* of its job numbers and array ids; UNKNOWN if none */
};

typedef VECTOR(struct store_file) store_files;
typedef VECTOR(struct store_file *) store_file_list;

/* A file that a reader may still have open. */
struct retired_file {
    const char *name;
    int64_t retired_at;
};

/* A file of runs, as the derived tables of store/derived.h know it. */
struct derived_source {
    const char *name;
    int64_t number;                /* their column stored_in */
    int64_t first_time, last_time; /* hold every time that a query works out; else UNKNOWN */
};

struct derived_table {
    const char *name;
    struct store_file file; /* its layout is a checksum of all that went into it but the runs */
};

struct derived_year {
    const char *name;
    VECTOR(struct derived_source) sources;
    VECTOR(struct derived_table) tables;
};

typedef VECTOR(struct derived_year) derived_years;

/* A span of time that live ingests have covered. */
struct fetched_span {
    const char *scheduler;
    const char *cluster; /* may be NULL */
    int64_t since, until;
    const char *view; /* of a partial span: as in struct feed_session */
};

typedef VECTOR(struct fetched_span) fetched_spans;

struct store {
    const char *path;
    bool exists; /* something was stored in it */
    int64_t updated_at;
    int64_t fed_until; /* the end of the last fetched span, or UNKNOWN */
    int64_t format;
    store_files tables[STORE_TABLES];
    derived_years derived;
    VECTOR(struct retired_file) retired;
    fetched_spans fetched;
    fetched_spans partial;    /* the parts of those for which only some jobs were in sight */
    fetched_spans forgotten;  /* once fetched; a live ingest goes back there only if told to */
    struct last_ingest *undo; /* may be NULL */
};

/* The last ingest that changed the store. */
struct last_ingest {
    const char *source;
    int64_t time;
    struct store before; /* only its tables and spans */
};

extern const struct config_key store_config_keys[];

/* OPTION if it is not NULL, else MUSTER_STORE, the configuration, or the user's data folder. */
int store_locate(struct arena *arena, const char *option, const struct config *config,
                 const char **path, struct error *err);
/* A store that is not there yet is empty, and no error. */
int store_open(struct arena *arena, const char *path, struct store *store, struct error *err);
int store_save_manifest(struct arena *arena, const struct store *store, unsigned mode,
                        struct error *err);
/* Whether NAME can only mean a file within STORE_DATA. */
bool store_is_file_name(const char *name);
const char *store_manifest_path(struct arena *arena, const struct store *store);
const char *store_file_path(struct arena *arena, const struct store *store, const char *name);
/* A query for the rows in FILES, which is SQL for a path or a list of paths. It has the table's
 * present columns. Unless they ARE_CURRENT the files may lack some, and planning takes longer. */
const char *store_rows_sql(struct arena *arena, enum store_table table, const char *files,
                           bool are_current);
/* What to SELECT from FILES of runs: all columns, but as constants those that none of them has.
 * Reading a column of NULLs takes as long as reading any other. */
const char *store_run_columns_sql(struct arena *arena, const store_file_list *files);
/* The rows in one file. */
const char *store_file_rows_sql(struct arena *arena, const struct store *store,
                                enum store_table table, const struct store_file *file);
/* Whether all of the table's files have its present columns. */
bool store_is_current(const struct store *store, enum store_table table);
/* Adds a span, joining it to those of the same cluster that it touches. */
void store_add_fetched(struct arena *arena, struct store *store, struct fetched_span span);
/* Moves that time from the fetched spans of CLUSTER, or if that is NULL of all, to the forgotten.
 */
void store_forget_fetched(struct arena *arena, struct store *store, const char *cluster,
                          int64_t since, int64_t until);
/* Gives TO copies of the tables and spans of FROM. */
void store_copy_content(struct arena *arena, struct store *to, const struct store *from);
