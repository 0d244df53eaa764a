/* Moments, as seconds since the Unix epoch. Text without a zone is local time. */
#pragma once

#include "base/time_parse.h"
#include "base/units.h"

enum { TIME_TEXT_BYTES = 32 };

/* The present, or MUSTER_NOW if that is set, so that tests can fix the clock. */
int64_t clock_now(void);
/* Fails if TZ or MUSTER_NOW is set to something that would be ignored. */
int clock_check_environment(struct error *err);
/* For time-outs and ages: never jumps, and has no fixed zero. */
double clock_elapsed_s(void);

/* Seconds since the epoch of a date's midnight in UTC. MONTH and DAY count from 1. */
int64_t time_from_date(int64_t year, int64_t month, int64_t day);
/* The moment at which local clocks show WALL, a time counted as if it were UTC. In the hour that
 * daylight saving repeats, this is the earlier one. */
int64_t time_from_local(int64_t wall);

/* RFC 3339 in UTC. */
void time_format_utc(int64_t time, char text[TIME_TEXT_BYTES]);
/* Local time by strftime's FORMAT. Unknown gives "-". */
const char *time_format_as(struct arena *arena, int64_t time, const char *format);
/* For people: "2026-03-01 14:30". */
const char *time_format(struct arena *arena, int64_t time);
