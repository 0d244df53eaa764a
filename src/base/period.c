#include "base/period.h"

#include "base/clock.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { YEAR_MONTHS = 12, QUARTER_MONTHS = 3, TM_FIRST_YEAR = 1900, LONGEST_NAME = 31 };
enum { FIRST_YEAR = 1971, LAST_YEAR = 2999 };

static const char *const names[] = {
    [PERIOD_HOUR] = "hour",   [PERIOD_DAY] = "day",         [PERIOD_WEEK] = "week",
    [PERIOD_MONTH] = "month", [PERIOD_QUARTER] = "quarter", [PERIOD_YEAR] = "year",
};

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
    return names[period];
}

int period_parse_name(const char *name, enum period *period)
{
    for (enum period each = PERIOD_DAY; each <= PERIOD_YEAR; each++) {
        if (text_equal(name, names[each])) {
            *period = each;
            return 0;
        }
    }
    return -1;
}

/* The start of the period that lies AHEAD periods after the one that holds TIME. */
static int64_t boundary(enum period period, int64_t time, int64_t ahead)
{
    struct tm local = {0};
    int64_t year, midnight, months, month;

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
        months = period == PERIOD_MONTH ? 1 : period == PERIOD_YEAR ? YEAR_MONTHS : QUARTER_MONTHS;
        month = ((year * YEAR_MONTHS + local.tm_mon) / months + ahead) * months;
        return time_from_local(time_from_date(month / YEAR_MONTHS, month % YEAR_MONTHS + 1, 1));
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

const char *period_label(struct arena *arena, enum period period, int64_t time)
{
    static const char *const formats[] = {
        [PERIOD_HOUR] = "%Y-%m-%d %H:00", [PERIOD_DAY] = "%Y-%m-%d", [PERIOD_WEEK] = "%G-W%V",
        [PERIOD_MONTH] = "%Y-%m",         [PERIOD_QUARTER] = "%Y",   [PERIOD_YEAR] = "%Y",
    };
    const char *label = time_format_as(arena, time, formats[period]);
    struct tm local = {0};

    localtime_r(&(time_t){time}, &local);
    return period == PERIOD_QUARTER
               ? arena_printf(arena, "%s-Q%d", label, local.tm_mon / QUARTER_MONTHS + 1)
               : label;
}

/* The next three take lower-case words, and give the unit and any moment within the period. */

static bool relative_scan(const char *words, int64_t now, enum period *unit, int64_t *moment)
{
    static const struct {
        const char *start;
        int64_t ahead;
    } leads[] = {{"this ", 0}, {"current ", 0}, {"last ", -1}, {"previous ", -1}, {"next ", 1}};

    if (text_equal(words, "today") || text_equal(words, "yesterday"))
        words = *words == 't' ? "this day" : "last day";
    for (size_t i = 0; i < ARRAY_LEN(leads); i++) {
        if (period_parse_name(text_after(words, leads[i].start), unit) == 0) {
            *moment = boundary(*unit, now, leads[i].ahead);
            return true;
        }
    }
    return false;
}

static int64_t noon_of(int64_t year, int64_t month, int64_t day)
{
    return time_from_local(time_from_date(year, month, day) + DAY_S / 2);
}

/* The year in which the week's Thursday falls owns it, so 4 January is always in the first. */
static bool week_find(int64_t year, int64_t week, int64_t *moment)
{
    int64_t first = boundary(PERIOD_WEEK, noon_of(year, 1, 4), 0);

    *moment = first + (week - 1) * WEEK_DAYS * DAY_S + DAY_S;
    return week >= 1 && *moment < boundary(PERIOD_WEEK, noon_of(year + 1, 1, 4), 0);
}

static bool numbered_scan(const char *words, enum period *unit, int64_t *moment)
{
    int64_t year = 0, number = 1;
    char letter = 0;

    if (*words == 'q') {
        letter = *words++;
        if (digits_scan(&words, &number) < 0 || *words++ != ' ')
            return false;
    }
    if (digits_scan(&words, &year) < 0 || year < FIRST_YEAR || year > LAST_YEAR)
        return false;
    if (!letter && *words) {
        words += *words == ' ';
        letter = (char)(isalpha((unsigned char)*words) ? *words++ : 'm');
        if (digits_scan(&words, &number) < 0 || number > INT8_MAX)
            return false;
    }
    if (*words || (letter && !strchr("qwm", letter)))
        return false;
    *unit = !letter         ? PERIOD_YEAR
            : letter == 'q' ? PERIOD_QUARTER
            : letter == 'w' ? PERIOD_WEEK
                            : PERIOD_MONTH;
    if (letter == 'w')
        return week_find(year, number, moment);
    if (letter == 'q')
        number = (number - 1) * QUARTER_MONTHS + 1;
    if (number < 1 || number > YEAR_MONTHS)
        return false;
    *moment = noon_of(year, number, 1);
    return true;
}

static bool dated_scan(const char *words, enum period *unit, int64_t *moment)
{
    char first_day[LONGEST_NAME + sizeof("1 ")];
    const char *space = strchr(words, ' ');

    snprintf(first_day, sizeof(first_day), "1 %s", words);
    *unit =
        isalpha((unsigned char)*words) && space == strrchr(words, ' ') ? PERIOD_MONTH : PERIOD_DAY;
    return space && !strchr(words, ':') &&
           time_parse(*unit == PERIOD_MONTH ? first_day : words, moment) == 0;
}

int period_parse(const char *text, int64_t now, struct named_period *period)
{
    char words[LONGEST_NAME + 1] = "";
    enum period unit = PERIOD_DAY;
    int64_t moment = 0;

    if (strlen(text) > LONGEST_NAME)
        return -1;
    for (size_t i = 0; text[i]; i++)
        words[i] = (char)(strchr("-_/", text[i]) ? ' ' : tolower((unsigned char)text[i]));
    if (!relative_scan(words, now, &unit, &moment) && !numbered_scan(words, &unit, &moment) &&
        !dated_scan(words, &unit, &moment))
        return -1;
    *period = (struct named_period){unit, period_start(unit, moment), period_next(unit, moment)};
    return 0;
}
