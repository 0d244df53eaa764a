/* Changing the store: one writer at a time, and each change whole or not at all. */
#pragma once

#include "history/loader.h"
#include "history/store.h"

#include <sys/types.h>

struct store_writer {
    struct arena *arena;
    struct database *database; /* its own, so that a query elsewhere can feed it */
    struct store store;        /* as it will be after the next commit */
    text_list uncommitted;     /* the names of new files */
    mode_t file_mode, folder_mode;
};

/* Creates the store if need be, and holds its lock until the arena is destroyed. */
int store_writer_open(struct arena *arena, const char *path, const struct config *config,
                      struct store_writer *writer, struct error *err);
/* Writes a new file, which counts once the store names it. RECORDS is as for table_load(). */
int store_write_file(struct store_writer *writer, const char *stem, const struct record_type *type,
                     const void *records, size_t count, const char **name, struct error *err);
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
