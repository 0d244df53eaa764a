/* Ctrl-C and its kin leave nothing behind: no child program, temporary folder or half-written file.
 */
#pragma once

#include <sys/types.h>

/* From now on SIGINT, SIGTERM and SIGHUP remove all that is tracked, and then end the program as
 * they would have. A front end may block them, or install handlers of its own. */
void interrupt_install(void);

/* Tracks PATH, which is not copied, or else the process GROUP. Safe in any thread. */
void interrupt_track(const char *path, pid_t group);
/* Once an interrupt is under way this never returns, so nobody reports what that removed. */
void interrupt_untrack(const char *path, pid_t group);
