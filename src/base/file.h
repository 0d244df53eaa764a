/* Files and folders. Paths that come back belong to the arena. */
#pragma once

#include "base/error.h"
#include "base/units.h"

#include <stdio.h>
#include <sys/types.h>

#define FILE_MOST_BYTES (128 * MIB)

bool file_exists(const char *path);
/* The whole file, NUL-terminated, unless it has more than MOST_BYTES. LENGTH may be NULL. */
int file_read_within(struct arena *arena, const char *path, int64_t most_bytes, char **text,
                     size_t *length, struct error *err);
/* The same within FILE_MOST_BYTES. */
int file_read(struct arena *arena, const char *path, char **text, size_t *length,
              struct error *err);
/* Flushes a file or a folder to disk. */
int file_sync(const char *path, struct error *err);

/* A file that appears whole or not at all. Devices and pipes are written in place. */
struct atomic_file {
    FILE *stream;
    const char *path;
    char *temporary_path; /* NULL when written in place */
};

/* A new file gets MODE less the umask; one that is replaced keeps its mode and group.
 * A path that the user chose goes through output_file_open() instead. */
int atomic_file_open(struct arena *arena, struct atomic_file *file, const char *path, mode_t mode,
                     struct error *err);
/* Closes the stream, whether or not it succeeds. */
int atomic_file_commit(struct atomic_file *file, struct error *err);
void atomic_file_abandon(struct atomic_file *file);
int file_write(struct arena *arena, const char *path, const void *data, size_t length, mode_t mode,
               struct error *err);

/* Like mkdir -p; every new folder gets MODE less the umask. */
int folder_make(struct arena *arena, const char *path, mode_t mode, struct error *err);
/* The names in a folder, sorted, without "." and "..". */
int folder_list(struct arena *arena, const char *path, text_list *names, struct error *err);
/* Removes a folder and all in it, as far as it can. Links are not followed. */
void folder_remove(const char *path);
/* A private folder in PARENT (or TMPDIR if that is NULL), removed with the arena. */
int folder_temporary(struct arena *arena, const char *parent, const char **path, struct error *err);

/* "$VARIABLE/muster", else "$HOME/UNDER_HOME/muster", else NULL. */
const char *folder_xdg(struct arena *arena, const char *variable, const char *under_home);
/* The full path of a program on PATH, or NULL. */
const char *program_find(struct arena *arena, const char *name);
