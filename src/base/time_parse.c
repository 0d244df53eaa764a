#include "base/time_parse.h"

#include "base/clock.h"
#include "base/csv.h"
#include "base/period.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* A spreadsheet counts days from 1899-12-30. Counts outside these years are something else. */
enum { SERIAL_OF_1970 = 25569, SERIAL_OF_1990 = 32874, SERIAL_OF_2100 = 73051 };
#define EARLIEST_EPOCH 100000000  /* fewer digits are a date or a mistake */
#define LATEST_EPOCH 253402300799 /* the end of the year 9999 */

enum outcome { INVALID, VALID, AMBIGUOUS };

struct date_part {
    int64_t value;
    bool is_year, is_month; /* beyond doubt */
};

static bool month_scan(const char **text, int64_t *month)
{
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    size_t length = 0;

    while (isalpha((unsigned char)(*text)[length]))
        length++;
    for (size_t i = 0; length >= 3 && i < ARRAY_LEN(names); i++) {
        if (strncasecmp(*text, names[i], length) == 0) {
            *text += length;
            *month = (int64_t)i + 1;
            return true;
        }
    }
    return false;
}

/* Three numbers or month names. *SEPARATOR is what follows the first. */
static bool parts_scan(const char **text, struct date_part parts[3], char *separator)
{
    for (int i = 0; i < 3; i++) {
        const char *start = *text;

        parts[i].is_month = digits_scan(text, &parts[i].value) < 0;
        if (parts[i].is_month && !month_scan(text, &parts[i].value))
            return false;
        parts[i].is_year = !parts[i].is_month && *text - start == 4;
        if (i == 0)
            *separator = **text;
        while (i < 2 &&
               (**text == '-' || **text == '/' || **text == '.' || **text == ' ' || **text == ','))
            (*text)++;
    }
    return true;
}

static enum date_order evident_order(const struct date_part parts[3])
{
    if (parts[1].is_month || (parts[0].value > 12 && parts[1].value <= 12))
        return DATE_DAY_FIRST;
    if (parts[0].is_month || (parts[1].value > 12 && parts[0].value <= 12))
        return DATE_MONTH_FIRST;
    return DATE_ORDER_UNKNOWN;
}

static enum outcome date_scan(const char **text, enum date_order order, int64_t *midnight)
{
    struct date_part parts[3];
    int64_t year, month, day;
    char separator = 0;

    if (!parts_scan(text, parts, &separator))
        return INVALID;
    year = parts[0].value, month = parts[1].value, day = parts[2].value;
    if (!parts[0].is_year) {
        if (parts[0].is_month || parts[1].is_month || (!order && evident_order(parts)))
            order = evident_order(parts);
        if (!order && separator != '.' && parts[0].value != parts[1].value)
            return parts[0].value <= 12 && parts[2].value < 10000 ? AMBIGUOUS : INVALID;
        year = parts[2].value + (parts[2].value < 100 ? 2000 : 0);
        month = parts[order != DATE_MONTH_FIRST].value;
        day = parts[order == DATE_MONTH_FIRST].value;
    }
    if (year < 1900 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31)
        return INVALID;
    *midnight = time_from_date(year, month, day);
    return day <= 28 || *midnight < time_from_date(year + month / 12, month % 12 + 1, 1);
}

static bool time_of_day_scan(const char **text, int64_t *seconds)
{
    int64_t parts[3] = {0}, count = 0;
    const char *half;

    for (; count < 3 && (!count || **text == ':'); count++) {
        *text += count > 0;
        if (digits_scan(text, &parts[count]) < 0)
            return false;
    }
    if (**text == '.' || **text == ',')
        *text += 1 + strspn(*text + 1, "0123456789");
    half = *text + (**text == ' ');
    if (*half && (strncasecmp(half, "am", 2) == 0 || strncasecmp(half, "pm", 2) == 0)) {
        if (parts[0] > 12)
            return false;
        parts[0] = parts[0] % 12 + (tolower((unsigned char)*half) == 'p' ? 12 : 0);
        *text = half + 2;
    }
    if (count < 2 || parts[0] > 23 || parts[1] > 59 || parts[2] > 60)
        return false;
    *seconds = parts[0] * HOUR_S + parts[1] * MINUTE_S + parts[2];
    return true;
}

/* Z, UTC, +HH, +HHMM or +HH:MM. */
static bool offset_parse(const char *text, int64_t *offset_s)
{
    const char *digits;
    int64_t hours, minutes = 0;

    text += *text == ' ';
    *offset_s = 0;
    if (text_equal(text, "Z") || strcasecmp(text, "UTC") == 0 || strcasecmp(text, "GMT") == 0)
        return true;
    digits = text + 1;
    if ((*text != '+' && *text != '-') || digits_scan(&digits, &hours) < 0)
        return false;
    if (digits - text == (ptrdiff_t)strlen("+HHMM")) {
        minutes = hours % 100;
        hours /= 100;
    } else if (*digits == ':' && (digits++, digits_scan(&digits, &minutes) < 0)) {
        return false;
    }
    if (*digits || hours > 23 || minutes > 59)
        return false;
    *offset_s = (*text == '-' ? -1 : 1) * (hours * HOUR_S + minutes * MINUTE_S);
    return true;
}

static enum outcome written_parse(const struct time_style *style, const char *text,
                                  struct moments *time)
{
    int64_t wall = 0, seconds = 0, offset_s;
    enum outcome outcome = date_scan(&text, style->order, &wall);

    if (outcome != VALID)
        return outcome;
    if (*text == 'T' || *text == ' ' || *text == ',') {
        for (text++; *text == ' ';)
            text++;
        if (!time_of_day_scan(&text, &seconds))
            return INVALID;
    }
    if (!*text)
        *time = zone_moments(style->zone, wall + seconds);
    else if (offset_parse(text, &offset_s))
        *time = MOMENTS_OF(wall + seconds - offset_s);
    else
        return INVALID;
    return VALID;
}

int time_parse(const char *text, int64_t *time)
{
    struct moments moments;

    if (integer_parse(text, &moments.early) == 0
            ? moments.early < EARLIEST_EPOCH || moments.early > LATEST_EPOCH
            : written_parse(&(struct time_style){.zone = zone_local()}, text, &moments) != VALID)
        return -1;
    *time = moments.early;
    return 0;
}

int time_parse_typed(const char *text, int64_t now, int64_t *time)
{
    int64_t today = (now + zone_offset_s(zone_local(), now)) / DAY_S * DAY_S, seconds;
    const char *rest = text;
    struct named_period period;
    char edited[64];

    if (time_parse(text, time) == 0)
        return 0;
    if (text_equal(text, "now")) {
        *time = now;
        return 0;
    }
    if (period_parse(text, now, &period) == 0) {
        *time = period.since;
        return 0;
    }
    if (time_of_day_scan(&rest, &seconds) && !*rest) {
        *time = time_from_local(today + seconds);
        return 0;
    }
    if (snprintf(edited, sizeof(edited), "%s", text) >= (int)sizeof(edited))
        return -1;
    edited[strlen(text) - (text_ends(text, " ago") ? strlen(" ago") : 0)] = '\0';
    rest = text_starts(edited, "now-") ? edited + strlen("now-") : edited;
    if (strpbrk(rest, "-:") || duration_parse(rest, 0, &seconds) < 0 || seconds > now)
        return -1;
    *time = now - seconds;
    return 0;
}

static bool counted_parse(const struct time_style *style, const char *text, struct moments *time)
{

    double number;

    if (csv_number_parse(text, ';', &number) < 0)
        return false;
    if (number >= SERIAL_OF_1990 && number < SERIAL_OF_2100)
        *time = zone_moments(style->zone, llround((number - SERIAL_OF_1970) * (double)DAY_S));
    else if (number >= EARLIEST_EPOCH && number <= (double)LATEST_EPOCH && !strpbrk(text, "eE"))
        *time = MOMENTS_OF((int64_t)number);
    else
        return false;
    return true;
}

int saved_time_parse(const struct time_style *style, const char *text, struct moments *time,
                     struct error *err)
{
    enum outcome outcome = written_parse(style, text, time);

    if (outcome == AMBIGUOUS)
        return error_usage(err,
                           "'%.40s' may have the day or the month first; say which with "
                           "--date-order dmy or --date-order mdy",
                           text);
    if (outcome == VALID || counted_parse(style, text, time))
        return 0;
    return error_set(err, "invalid time '%.40s'", text);
}

/* Whether a date of one or two digits, the same twice more, and a year stands at TEXT. */
static bool short_date_scan(const char *text, struct date_part parts[3])
{
    const char *end = text;
    char separator = 0;

    return parts_scan(&end, parts, &separator) && (separator == '/' || separator == '-') &&
           !parts[1].is_month && parts[0].value <= 31 && parts[1].value <= 31 &&
           (parts[2].is_year || (parts[2].value < 100 && *end == ' ')) &&
           memrchr(text, separator, (size_t)(end - text)) != strchr(text, separator) &&
           *end != '/' && *end != '-' && *end != '_';
}

enum date_order date_order_of(const char *sample)
{
    for (const char *at = sample; (at = strpbrk(at, "/-")); at++) {
        const char *start = at;
        struct date_part parts[3];

        while (start > sample && at - start < 3 && isdigit((unsigned char)start[-1]))
            start--;
        /* A date fills its field; one inside a name or a path proves nothing. */
        if (start < at && at - start < 3 && (start == sample || strchr(",;|\t\" \n", start[-1])) &&
            short_date_scan(start, parts) && evident_order(parts))
            return evident_order(parts);
    }
    return DATE_ORDER_UNKNOWN;
}
