/* A lock with a condition to wait on, timed by clock_elapsed_s(). */
#pragma once

#include "base/arena.h"

#include <pthread.h>
#include <stdbool.h>

struct monitor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

/* The arena destroys it. */
void monitor_init(struct arena *arena, struct monitor *monitor);
void monitor_enter(struct monitor *monitor);
void monitor_leave(struct monitor *monitor);
/* These two are called from inside. A wait may end early; it gives false once time is up. */
bool monitor_wait(struct monitor *monitor, double deadline_s);
void monitor_announce(struct monitor *monitor);
