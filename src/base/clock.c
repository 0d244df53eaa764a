#include "base/clock.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define EARLIEST_EPOCH ((int64_t)100000000)   /* fewer digits are a date or a mistake */
#define LATEST_TIME ((int64_t)253402300799)   /* the end of the year 9999 */
#define EARLIEST_TIME ((int64_t)-62135596800) /* the start of the year 1 */

int64_t clock_now(void)
{
    const char *fixed = getenv("MUSTER_NOW");
    int64_t now;

    return fixed && time_parse(fixed, &now) == 0 ? now : time(NULL);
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

static int64_t utc_offset_s(int64_t time)
{
    struct tm local;

    return localtime_r(&(time_t){time}, &local) ? local.tm_gmtoff : 0;
}

int64_t time_from_local(int64_t wall)
{
    int64_t before_s = utc_offset_s(wall - DAY_S), after_s = utc_offset_s(wall + DAY_S);

    if (before_s == after_s || utc_offset_s(wall - before_s) == before_s)
        return wall - before_s;
    return utc_offset_s(wall - after_s) == after_s ? wall - after_s : wall - before_s;
}

static bool skip(const char **text, char c)
{
    return **text == c && (*text)++;
}

static bool number_scan(const char **text, int64_t low, int64_t high, int64_t *value)
{
    return digits_scan(text, value) == 0 && *value >= low && *value <= high;
}

static bool date_scan(const char **text, int64_t *midnight)
{
    int64_t year, month, day;

    if (!number_scan(text, 1900, 9999, &year) || !skip(text, '-') ||
        !number_scan(text, 1, 12, &month) || !skip(text, '-') || !number_scan(text, 1, 31, &day))
        return false;
    *midnight = time_from_date(year, month, day);
    return *midnight < time_from_date(year + month / 12, month % 12 + 1, 1);
}

static bool time_of_day_scan(const char **text, int64_t *seconds)
{
    int64_t hour, minute, second = 0;

    if (!number_scan(text, 0, 23, &hour) || !skip(text, ':') ||
        !number_scan(text, 0, 59, &minute) ||
        (skip(text, ':') && !number_scan(text, 0, 60, &second)))
        return false;
    if (skip(text, '.'))
        *text += strspn(*text, "0123456789");
    *seconds = hour * HOUR_S + minute * MINUTE_S + second;
    return true;
}

/* Z, +HH, +HHMM or +HH:MM. */
static bool zone_scan(const char **text, int64_t *offset_s)
{
    int64_t sign = **text == '-' ? -1 : 1, hours, minutes = 0;
    const char *digits = *text + 1;

    *offset_s = 0;
    if (skip(text, 'Z'))
        return true;
    if (!(skip(text, '+') || skip(text, '-')) || !number_scan(text, 0, 2359, &hours))
        return false;
    if (*text - digits == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (skip(text, ':') && digits_scan(text, &minutes) < 0) {
        return false;
    }
    if (hours > 23 || minutes > 59)
        return false;
    *offset_s = sign * (hours * HOUR_S + minutes * MINUTE_S);
    return true;
}

int time_parse(const char *text, int64_t *time)
{
    int64_t wall, seconds = 0, offset_s;

    if (integer_parse(text, &wall) == 0) {
        if (wall < EARLIEST_EPOCH || wall > LATEST_TIME)
            return -1;
        *time = wall;
        return 0;
    }
    if (!date_scan(&text, &wall))
        return -1;
    if ((skip(&text, 'T') || skip(&text, ' ')) && !time_of_day_scan(&text, &seconds))
        return -1;
    if (!*text) {
        *time = time_from_local(wall + seconds);
        return 0;
    }
    if (!zone_scan(&text, &offset_s) || *text)
        return -1;
    *time = wall + seconds - offset_s;
    return 0;
}

int time_parse_typed(const char *text, int64_t now, int64_t *time)
{
    int64_t today = (now + utc_offset_s(now)) / DAY_S * DAY_S, seconds;
    const char *rest = text;
    char edited[64];

    if (time_parse(text, time) == 0)
        return 0;
    if (text_equal(text, "now")) {
        *time = now;
        return 0;
    }
    if (text_equal(text, "today") || text_equal(text, "yesterday")) {
        *time = time_from_local(text[0] == 't' ? today : today - DAY_S);
        return 0;
    }
    if (time_of_day_scan(&rest, &seconds) && !*rest) {
        *time = time_from_local(today + seconds);
        return 0;
    }
    if (snprintf(edited, sizeof(edited), "%s-01", text) >= (int)sizeof(edited))
        return -1;
    if (strlen(text) == strlen("YYYY-MM") && time_parse(edited, time) == 0)
        return 0;
    edited[strlen(text) - (text_ends(text, " ago") ? strlen(" ago") : 0)] = '\0';
    rest = text_starts(edited, "now-") ? edited + strlen("now-") : edited;
    if (strpbrk(rest, "-:") || duration_parse(rest, 0, &seconds) < 0 || seconds > now)
        return -1;
    *time = now - seconds;
    return 0;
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
