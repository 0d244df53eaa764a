/* Reading a job's output, which may be huge, or no file at all. */
#pragma once

#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

/* NULL with errno set if it cannot be read; a device or a pipe counts as absent. */
FILE *log_open(const char *path, struct stat *facts);
/* Where the last LINES lines of SIZE bytes begin. */
off_t log_tail_offset(FILE *file, off_t size, int64_t lines);
/* Up to MOST of its last lines that are not blank, cleaned. Of a progress bar, only the last state
 * counts. PATH may be NULL. */
text_list log_last_lines(struct arena *arena, const char *path, size_t most);
/* The files in FOLDER, or one folder below, whose names hold the job's ID. */
text_list log_search(struct arena *arena, const char *folder, const char *id);
