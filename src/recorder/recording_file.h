/* Recordings on disk: who may read one, and reading, writing and thinning it. */
#pragma once

#include "recorder/format.h"

#include <sys/stat.h>

/* A recording that reaches this size is thinned. */
#define RECORDING_MOST_BYTES (8 * MIB)

/* Anyone may put anything into a site's folder, so this takes only a plain file of a likely size.
 * Returns a descriptor. */
int recording_open(const char *path, struct stat *status, struct error *err);
/* Reads it all, up to its last whole line. JOIN_S is as in struct recording. */
int recording_read(struct arena *arena, int fd, double join_s, struct recording *recording,
                   struct error *err);
/* Reads only the start and the end, which give the totals and the latest sample. */
int recording_read_latest(struct arena *arena, int fd, const struct stat *status,
                          struct recording *recording, struct error *err);
/* Writes it to PATH with few samples and the same totals, whole or not at all. The copy is
 * the caller's, and believed as such, so its user and scope are CHECKED's unless that is NULL. */
int recording_thin(int fd, const char *path, const struct recording *checked, struct error *err);

struct recording_file {
    const char *path;
    int fd; /* -1 until it could be made */
    off_t length, length_at_state;
    bool needs_state;
    int failure; /* the errno of the first write that failed, or 0 */
};

struct recording_file recording_file_in(struct arena *arena, const char *folder,
                                        const struct recording *recording);
/* Adds the latest samples, and counts them in the totals. A failure costs only these samples. */
void recording_file_add(struct recording_file *file, struct recording *recording);
void recording_file_end(struct recording_file *file, struct recording *recording);
