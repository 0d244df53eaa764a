#include "commands/reports/period.h"

#include "base/clock.h"

#include <time.h>

enum { YEAR_MONTHS = 12, TM_FIRST_YEAR = 1900 };

enum period period_for(int64_t span_s, int64_t most)
{
    if (span_s <= most * HOUR_S)
        return PERIOD_HOUR;
    if (span_s <= most * DAY_S)
        return PERIOD_DAY;
    return span_s <= most * WEEK_DAYS * DAY_S ? PERIOD_WEEK : PERIOD_MONTH;
}

const char *period_name(enum period period)
{
    static const char *const names[] = {
        [PERIOD_HOUR] = "hour",
        [PERIOD_DAY] = "day",
        [PERIOD_WEEK] = "week",
        [PERIOD_MONTH] = "month",
    };

    return names[period];
}

/* The start of the period that lies AHEAD periods after the one that holds TIME. */
static int64_t boundary(enum period period, int64_t time, int64_t ahead)
{
    struct tm local = {0};
    int64_t year, midnight;

    localtime_r(&(time_t){time}, &local);
    year = (int64_t)local.tm_year + TM_FIRST_YEAR;
    midnight = time_from_date(year, local.tm_mon + 1, local.tm_mday);
    switch (period) {
    case PERIOD_HOUR:
        return time - local.tm_min * MINUTE_S - local.tm_sec + ahead * HOUR_S;
    case PERIOD_DAY:
        return time_from_local(midnight + ahead * DAY_S);
    case PERIOD_WEEK:
        return time_from_local(
            midnight + (ahead * WEEK_DAYS - (local.tm_wday + WEEK_DAYS - 1) % WEEK_DAYS) * DAY_S);
    default:
        return time_from_local(time_from_date(year + (local.tm_mon + ahead) / YEAR_MONTHS,
                                              (local.tm_mon + ahead) % YEAR_MONTHS + 1, 1));
    }
}

int64_t period_start(enum period period, int64_t time)
{
    return boundary(period, time, 0);
}

int64_t period_next(enum period period, int64_t time)
{
    int64_t next = boundary(period, time, 1);

    return next > time ? next : time + HOUR_S; /* where daylight saving skips midnight */
}
