#include "replay/curfews.h"

#include <math.h>
#include <sys/param.h>

enum { DAY_HOURS = 24, WORKING_DAYS = 5, EPOCH_WEEKDAY = 3, MOST_HOURS = 20 * 366 * DAY_HOURS };
/* Under a curfew, starts are at most this share of those expected, and this unlikely to be so few.
 */
#define MOST_START_SHARE 0.4
#define MOST_CHANCE 1e-4

/* Of the hours in which some job of a class waited from beginning to end or started after a wait:
 * how many there were, and in how many any job of the class started. */
struct hours {
    double waited, started;
};

int curfews_class(int64_t limit_s)
{
    int band = 0;

    while (band < LIMIT_CLASSES - 1 && limit_s > HOUR_S << band)
        band++;
    return band;
}

int curfews_hour(int64_t time)
{
    int64_t hour = (time / HOUR_S + EPOCH_WEEKDAY * DAY_HOURS) % WEEK_HOURS;

    return (int)(hour < 0 ? hour + WEEK_HOURS : hour);
}

static void count_hours(struct arena *arena, const struct workload *recorded,
                        struct hours counts[LIMIT_CLASSES][WEEK_HOURS])
{
    int64_t first = recorded->opens / HOUR_S;
    int64_t span = recorded->jobs.items[recorded->jobs.count - 1].arrival / HOUR_S - first;
    struct {
        int32_t more_waiting[LIMIT_CLASSES];
        uint8_t started;
    } * hours;

    if (span <= 0 || span > MOST_HOURS)
        return;
    hours = arena_alloc(arena, sizeof(*hours) * (size_t)(span + 1));
    for (size_t i = recorded->head_starts.count; i < recorded->jobs.count; i++) {
        const struct work *work = &recorded->jobs.items[i];
        int band = curfews_class(recorded->catalogue->orders.items[work->order].limit_s);
        int64_t came = MIN(MAX(work->arrival / HOUR_S + 1 - first, 0), span);
        int64_t left = MAX((work->arrival + work->recorded_wait_s) / HOUR_S - first, 0);

        if (work->recorded_wait_s < 0)
            continue;
        hours[MIN(left, span)].started |= (uint8_t)(1 << band);
        if (left >= came) {
            hours[came].more_waiting[band]++;
            hours[MIN(left + 1, span)].more_waiting[band]--;
        }
    }
    for (int band = 0; band < LIMIT_CLASSES; band++) {
        for (int64_t hour = 0, waiting = 0; hour < span; hour++) {
            struct hours *count = &counts[band][curfews_hour((first + hour) * HOUR_S)];
            bool started = hours[hour].started >> band & 1;

            waiting += hours[hour].more_waiting[band];
            count->waited += waiting > 0;
            count->started += waiting > 0 && started;
        }
    }
}

/* RATE is the share of such hours with a start where there is no curfew. */
static bool is_too_seldom(struct hours hours, double rate)
{
    double expected = rate * hours.waited, term = exp(-expected), chance = term;

    if (hours.started >= MOST_START_SHARE * expected)
        return false;
    for (int starts = 1; starts <= hours.started; starts++) { /* Poisson */
        term *= expected / starts;
        chance += term;
    }
    return chance < MOST_CHANCE;
}

/* The same hour on all working days, or on both days of the weekend. */
static struct hours on_like_days(const struct hours *counts, int hour)
{
    struct hours sum = {0};

    for (int other = hour % DAY_HOURS; other < WEEK_HOURS; other += DAY_HOURS) {
        if ((other / DAY_HOURS < WORKING_DAYS) == (hour / DAY_HOURS < WORKING_DAYS)) {
            sum.waited += counts[other].waited;
            sum.started += counts[other].started;
        }
    }
    return sum;
}

/* Marks more hours, judged against those that are still open. True if it marked any. */
static bool mark_hours(const struct hours *counts, uint8_t bit, struct curfews *curfews)
{
    struct hours open = {0};
    bool marked = false;
    double rate;

    for (int hour = 0; hour < WEEK_HOURS; hour++) {
        open.waited += curfews->classes[hour] & bit ? 0 : counts[hour].waited;
        open.started += curfews->classes[hour] & bit ? 0 : counts[hour].started;
    }
    rate = open.waited > 0 ? open.started / open.waited : 0;
    for (int hour = 0; hour < WEEK_HOURS; hour++) {
        bool is_seldom = counts[hour].started < rate * counts[hour].waited;

        if (!(curfews->classes[hour] & bit) && is_seldom &&
            (is_too_seldom(counts[hour], rate) ||
             is_too_seldom(on_like_days(counts, hour), rate))) {
            curfews->classes[hour] |= bit;
            marked = true;
        }
    }
    return marked;
}

struct curfews curfews_find(const struct workload *recorded)
{
    struct hours counts[LIMIT_CLASSES][WEEK_HOURS] = {0};
    struct arena *arena = arena_create();
    struct curfews curfews = {0};

    if (recorded->jobs.count)
        count_hours(arena, recorded, counts);
    arena_destroy(arena);
    for (int band = 1; band < LIMIT_CLASSES; band++) {
        while (mark_hours(counts[band], (uint8_t)(1 << band), &curfews))
            curfews.any = true;
    }
    return curfews;
}
