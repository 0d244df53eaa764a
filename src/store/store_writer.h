/* Changing the store: one writer at a time, and each change whole or not at all. */
#pragma once

#include "base/map.h"
#include "engine/parquet_writer.h"
#include "store/store.h"

#include <sys/types.h>

struct store_writer {
    /* Both are its own, so that it can work in one thread while another feeds it. */
    struct arena *arena;
    struct database *database;
    struct store store;    /* as it will be after the next commit */
    text_list uncommitted; /* the names of new files */
    VECTOR(struct parquet_file) queued;
    size_t threads;
    mode_t file_mode, folder_mode;
    uid_t owner; /* with the modes and the group, as the folder of data has it */
    gid_t group;

    const struct config *config;
    /* Called in each commit, to make store.derived match the runs. Without it there is none. */
    int (*derive)(struct store_writer *writer, struct error *err);
    bool erases; /* the next commit keeps no replaced file for readers */

    struct last_ingest *ingest; /* the one under way, or NULL */
    bool has_changes;           /* that are worth undoing */
    struct map examined;        /* for store/repair.c */
    text_list losses;           /* a sentence for each table that had to be dropped */
};

/* Creates the store if need be, and holds its lock until OWNER is destroyed. */
int store_writer_open(struct arena *owner, const char *path, const struct config *config,
                      struct store_writer *writer, struct error *err);
/* All commits from now on are one ingest, which can be undone if it changes anything. */
void store_begin_ingest(struct store_writer *writer, const char *source, int64_t now);
/* Adds FILE to the table, with a new name that starts with STEM. RECORDS is as for table_load(),
 * has file.rows items, and must last until store_write_queued(). */
int store_queue_file(struct store_writer *writer, enum store_table table, const char *stem,
                     struct store_file file, const void *records, struct error *err);
int store_write_queued(struct store_writer *writer, struct error *err);
/* For a file that the caller writes: names FILE, and once it is written, makes it the store's. */
int store_name_file(struct store_writer *writer, const char *stem, struct store_file *file,
                    struct error *err);
int store_adopt_file(struct store_writer *writer, struct store_file *file, struct error *err);
/* Takes one of the table's files out of it. */
void store_remove_file(struct store_writer *writer, enum store_table table,
                       struct store_file *file);
/* For a small table: RECORDS take the place of all its rows. */
int store_replace_table(struct store_writer *writer, enum store_table table, const void *records,
                        size_t count, struct error *err);
/* Makes all changes visible at once. Files that lack a column are written anew, so that other
 * programs find the same columns in all. */
int store_commit(struct store_writer *writer, int64_t now, struct error *err);
/* Forgets the changes since the last commit, and removes their files. */
void store_roll_back(struct store_writer *writer);

/* Streams the records of one of a table's files, and fails if it is damaged. CONDITION is SQL, or
 * NULL for all of them. */
int store_read_file(struct database *database, const struct store *store, enum store_table table,
                    const struct store_file *file, const char *condition, record_taker *take,
                    void *context, struct error *err);
