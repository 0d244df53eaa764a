/* The local calendar: the hours, days, weeks, months, quarters and years that time is counted in.
 */
#pragma once

#include "base/arena.h"

#include <stdint.h>

enum { WEEK_DAYS = 7, DAY_HOURS = 24 };

enum period { PERIOD_HOUR, PERIOD_DAY, PERIOD_WEEK, PERIOD_MONTH, PERIOD_QUARTER, PERIOD_YEAR };

/* The shortest of which a span holds at most MOST, or else months. */
enum period period_for(int64_t span_s, int64_t most);
const char *period_name(enum period period);
int period_parse_name(const char *name, enum period *period);
/* When the period that holds TIME begins, and when the next one does. Weeks begin on Monday. */
int64_t period_start(enum period period, int64_t time);
int64_t period_next(enum period period, int64_t time);
/* The period that holds TIME, as period_parse() takes it: "2026-W48", "2026-11", "2026-Q4". */
const char *period_label(struct arena *arena, enum period period, int64_t time);

/* One period of the calendar. */
struct named_period {
    enum period unit;
    int64_t since, until;
};

/* "2026", "2026-Q4", "Q4 2026", "2026-11", "Nov 2026", "2026-W48", "2026-11-30", "today",
 * "yesterday", and "this", "last" or "next" with a week, month, quarter or year; in any case. */
int period_parse(const char *text, int64_t now, struct named_period *period);
