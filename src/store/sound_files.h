/* The large data files that this user has found sound in the last ten minutes, kept in the cache
 * folder, so that a series of reports reads them once. Safe in any thread. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Text that changes whenever the file is written to or replaced; NULL if that cannot be promised.
 * Take it before reading the file. The other functions accept NULL. */
const char *sound_file_stamp(struct arena *arena, const char *path, int64_t checksum);
bool sound_files_has(struct arena *arena, const char *stamp);
void sound_files_add(const char *stamp);
/* A cache that cannot be written only costs time. */
void sound_files_save(struct arena *arena);
void sound_files_clear(struct arena *arena);
