#include "base/clock.h"

#include "base/zone.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LATEST_TIME ((int64_t)253402300799)   /* the end of the year 9999 */
#define EARLIEST_TIME ((int64_t)-62135596800) /* the start of the year 1 */

int64_t clock_now(void)
{
    const char *fixed = getenv("MUSTER_NOW");
    int64_t now;

    return fixed && time_parse(fixed, &now) == 0 ? now : time(NULL);
}

int clock_check_environment(struct error *err)
{
    const char *fixed = getenv("MUSTER_NOW");
    int64_t now;

    if (fixed && *fixed && time_parse(fixed, &now) < 0)
        return error_usage(err, "MUSTER_NOW must be a time such as 2026-03-01T14:30, not '%s'",
                           fixed);
    return zone_check_local(err);
}

double clock_elapsed_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int64_t time_from_date(int64_t year, int64_t month, int64_t day)
{
    /* With years that start in March, the leap day comes last. */
    int64_t years = year - (month <= 2);
    int64_t day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;

    return (years * 365 + years / 4 - years / 100 + years / 400 + day_of_year - 719468) * DAY_S;
}

int64_t time_from_local(int64_t wall)
{
    return zone_moments(zone_local(), wall).early;
}

static time_t printable(int64_t time)
{
    if (time < EARLIEST_TIME)
        return EARLIEST_TIME;
    return time > LATEST_TIME ? LATEST_TIME : time;
}

void time_format_utc(int64_t time, char text[TIME_TEXT_BYTES])
{
    static const char pattern[] = "0000-00-00T00:00:00Z";
    static const int last_digit_at[] = {3, 6, 9, 12, 15, 18};
    struct tm utc;

    /* Several times quicker than strftime, which shows in a table of 100,000 jobs. */
    gmtime_r(&(time_t){printable(time)}, &utc);
    const int parts[] = {utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday,
                         utc.tm_hour,        utc.tm_min,     utc.tm_sec};

    memcpy(text, pattern, sizeof(pattern));
    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        for (int rest = parts[i], at = last_digit_at[i]; rest; rest /= 10)
            text[at--] = (char)('0' + rest % 10);
    }
}

const char *time_format_as(struct arena *arena, int64_t time, const char *format)
{
    struct tm local;
    char text[128];

    if (!known(time) || !localtime_r(&(time_t){printable(time)}, &local))
        return "-";
    return arena_strndup(arena, text, strftime(text, sizeof(text), format, &local));
}

const char *time_format(struct arena *arena, int64_t time)
{
    return time_format_as(arena, time, "%Y-%m-%d %H:%M");
}
