/* Changing the store: one writer at a time, and each change whole or not at all. */
#pragma once

#include "history/database.h"
#include "history/store.h"

#include <sys/types.h>

struct store_writer {
    struct arena *arena;
    struct store store;
    mode_t file_mode;
    gid_t group; /* (gid_t)-1 for a private store */
};

/* Creates the store if need be, and holds its lock until the arena is destroyed. */
int store_writer_open(struct arena *arena, const char *path, const struct config *config,
                      struct store_writer *writer, struct error *err);
/* Merges the table `incoming` into the store. *ADDED counts the runs that it did not have. */
int store_merge(struct store_writer *writer, struct database *database, int64_t now, int64_t *added,
                struct error *err);
