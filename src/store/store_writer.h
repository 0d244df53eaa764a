/* Changing the store: one writer at a time, and each change whole or not at all. */
#pragma once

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
};

/* Creates the store if need be, and holds its lock until OWNER is destroyed. */
int store_writer_open(struct arena *owner, const char *path, const struct config *config,
                      struct store_writer *writer, struct error *err);
/* Names a new file, which counts once the store names it too. RECORDS is as for table_load(), and
 * must last until store_write_queued(). */
int store_queue_file(struct store_writer *writer, const char *stem, const struct record_type *type,
                     const void *records, size_t count, const char **name, struct error *err);
int store_write_queued(struct store_writer *writer, struct error *err);
/* For a file that the store no longer names. */
void store_retire_file(struct store_writer *writer, const char *name);
/* Makes all changes visible at once. */
int store_commit(struct store_writer *writer, int64_t now, struct error *err);
/* Forgets the changes since the last commit, and removes their files. */
void store_roll_back(struct store_writer *writer);

/* Streams the records of one of a store's files. */
int store_read_file(struct database *database, const struct store *store, const char *name,
                    const struct record_type *type, record_taker *take, void *context,
                    struct error *err);
/* The same for those of a file's runs that have no end. */
int store_read_unfinished(struct database *database, const struct store *store, const char *name,
                          record_taker *take, void *context, struct error *err);
