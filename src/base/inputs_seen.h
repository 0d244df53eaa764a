/* The files that this process has read, so that no output takes the place of one. A file is known
 * by its identity, whatever path or link leads to it. Safe in any thread. */
#pragma once

#include "base/file.h"

/* Called by whatever opens a file to read it. A folder stands for all the files directly in it. */
void inputs_add(const char *path);
/* These two pass over anything but a regular file. */
void inputs_add_file(const char *path);
void inputs_add_open(int fd);

/* A usage error if PATH is one of them. */
int inputs_check_output(const char *path, struct error *err);
/* atomic_file_open() for a path that the user chose. */
int output_file_open(struct arena *arena, struct atomic_file *file, const char *path, mode_t mode,
                     struct error *err);
