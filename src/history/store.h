/* The store: Parquet files by month, and a manifest that says which of them count.
 *
 * Files never change once written. A writer adds new ones and then replaces the manifest, so a
 * reader needs no lock and always sees a whole store. docs/store.md has the format. */
#pragma once

#include "base/config.h"

enum { STORE_FORMAT = 1 };

struct store_file {
    const char *name;  /* within the store's folder */
    const char *month; /* of submission: "2026-03", or "undated" */
    int64_t runs;
    int64_t first_time, last_time; /* all its runs lie between them; UNKNOWN if undated */
};

/* A file that a reader may still have open. */
struct retired_file {
    const char *name;
    int64_t retired_at;
};

struct store {
    const char *path;
    bool exists; /* it has a manifest */
    int64_t updated_at;
    int64_t fed_until; /* how far live ingests have come, or UNKNOWN */
    VECTOR(struct store_file) files;
    VECTOR(struct retired_file) retired;
};

extern const struct config_key store_config_keys[];

/* OPTION if it is not NULL, else MUSTER_STORE, the configuration, or the user's data folder. */
int store_locate(struct arena *arena, const char *option, const struct config *config,
                 const char **path, struct error *err);
/* A store that is not there yet is empty, and no error. */
int store_open(struct arena *arena, const char *path, struct store *store, struct error *err);
int store_save_manifest(struct arena *arena, const struct store *store, unsigned mode,
                        struct error *err);
/* The paths of the files that may hold runs between two times; UNKNOWN leaves an end open. */
text_list store_paths(struct arena *arena, const struct store *store, int64_t since, int64_t until);
