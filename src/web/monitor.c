#include "web/monitor.h"

#include "base/clock.h"

#include <math.h>
#include <time.h>

static void release(void *resource)
{
    struct monitor *monitor = resource;

    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->lock);
}

void monitor_init(struct arena *arena, struct monitor *monitor)
{
    pthread_condattr_t attributes;

    pthread_mutex_init(&monitor->lock, NULL);
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&monitor->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    arena_defer(arena, release, monitor);
}

void monitor_enter(struct monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
}

void monitor_leave(struct monitor *monitor)
{
    pthread_mutex_unlock(&monitor->lock);
}

bool monitor_wait(struct monitor *monitor, double deadline_s)
{
    double left_s = fmin(deadline_s - clock_elapsed_s(), HOUR_S), whole_s;
    struct timespec until;

    if (left_s <= 0)
        return false;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec = (long)(modf((double)until.tv_nsec / 1e9 + left_s, &whole_s) * 1e9);
    until.tv_sec += (time_t)whole_s;
    pthread_cond_timedwait(&monitor->changed, &monitor->lock, &until);
    return true;
}

void monitor_announce(struct monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}
