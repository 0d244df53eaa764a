/* What the recorder needs of the kernel. It links nothing but the C library, to start at once and
 * to run on any node. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <sys/types.h>

/* Seconds on a clock that never jumps. */
double system_elapsed_s(void);
/* Seconds since the epoch. */
double system_time(void);
/* "/sys", or MUSTER_SYSFS where that is mounted elsewhere. */
const char *system_sysfs(void);
/* Without its domain. */
const char *system_host(struct arena *arena);

/* The start of a small file, into TEXT. False, with TEXT empty, if it cannot be read. */
bool system_read(char *text, size_t size, const char *path_format, ...) PRINTF_LIKE(3, 4);
/* The number after KEY where that starts a line of TEXT, or NAN. An empty key is the first line. */
double system_field(const char *text, const char *key);
/* What a program prints, or NULL if it fails or takes too long. */
char *system_ask(struct arena *arena, const char *const *argv);

/* Closes every descriptor but the two, each of which may be -1. Standard streams become /dev/null.
 */
void system_close_all_but(int keep, int keep_too);
