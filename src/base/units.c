#include "base/units.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_DIGITS = 18 };
static const double LARGEST_VALUE = 9e18;
static const double LONGEST_SPAN_S = 1e15;
static const char SIZE_LETTERS[] = "KMGTP";

int64_t known_sum(int64_t a, int64_t b)
{
    int64_t sum;

    return known(a) && known(b) && !__builtin_add_overflow(a, b, &sum) ? sum : UNKNOWN;
}

int64_t known_product(int64_t a, int64_t b)
{
    int64_t product;

    return known(a) && known(b) && !__builtin_mul_overflow(a, b, &product) ? product : UNKNOWN;
}

int integer_compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

int digits_scan(const char **text, int64_t *value)
{
    const char *at = *text;
    int64_t number = 0;

    for (; is_digit(*at); at++) {
        if (at - *text == MOST_DIGITS)
            return -1;
        number = number * 10 + (*at - '0');
    }
    if (at == *text)
        return -1;
    *text = at;
    *value = number;
    return 0;
}

/* Digits with an optional fraction. */
static int decimal_scan(const char **text, double *value)
{
    int64_t whole;
    double scale = 1, fraction = 0;

    if (digits_scan(text, &whole) < 0)
        return -1;
    if (**text == '.') {
        for ((*text)++; is_digit(**text); (*text)++) {
            if (scale < 1e15) {
                fraction = fraction * 10 + (**text - '0');
                scale *= 10;
            }
        }
    }
    *value = (double)whole + fraction / scale;
    return 0;
}

int integer_parse(const char *text, int64_t *value)
{
    bool negative = *text == '-';
    int64_t number;

    text += negative;
    if (digits_scan(&text, &number) < 0 || *text)
        return -1;
    *value = negative ? -number : number;
    return 0;
}

int real_parse(const char *text, double *value)
{
    char *end;
    double number = strtod(text, &end);

    if (end == text || *end || text[strspn(text, "0123456789+-.eE")] || !isfinite(number))
        return -1;
    *value = number;
    return 0;
}

int bytes_parse(const char *text, int64_t bare_unit, int64_t *bytes)
{
    double number, unit = (double)bare_unit;
    const char *letter;

    if (decimal_scan(&text, &number) < 0)
        return -1;
    text += *text == ' ' && text[1];
    letter = *text ? strchr(SIZE_LETTERS, toupper((unsigned char)*text)) : NULL;
    if (letter) {
        unit = (double)(KIB << 10 * (letter - SIZE_LETTERS));
        text++;
        if (*text && strcasecmp(text, "b") != 0 && strcasecmp(text, "ib") != 0)
            return -1;
    } else if (*text) {
        if (strcasecmp(text, "b") != 0)
            return -1;
        unit = 1;
    }
    if (number * unit > LARGEST_VALUE)
        return -1;
    *bytes = llround(number * unit);
    return 0;
}

int clock_span_parse(const char *text, double *seconds)
{
    static const double unit_s[] = {3600, 60, 1};
    double parts[3], days = -1, total = 0;
    size_t count = 1, first;

    if (decimal_scan(&text, &parts[0]) < 0)
        return -1;
    if (*text == '-') {
        days = parts[0];
        text++;
        if (decimal_scan(&text, &parts[0]) < 0)
            return -1;
    }
    for (; *text == ':' && count < ARRAY_LEN(parts); count++) {
        text++;
        if (decimal_scan(&text, &parts[count]) < 0)
            return -1;
    }
    if (*text || (days < 0 && count == 1))
        return -1;
    first = days < 0 ? ARRAY_LEN(parts) - count : 0;
    for (size_t i = 0; i < count; i++)
        total += parts[i] * unit_s[first + i];
    total += fmax(days, 0) * (double)DAY_S;
    if (total > LONGEST_SPAN_S)
        return -1;
    *seconds = total;
    return 0;
}

/* Any start of a unit's name names it: "h", "hour", "hours". */
static int64_t time_unit_scan(const char **text)
{
    static const struct {
        const char *name;
        int64_t seconds;
    } units[] = {{"seconds", 1},    {"secs", 1},     {"minutes", MINUTE_S}, {"mins", MINUTE_S},
                 {"hours", HOUR_S}, {"hrs", HOUR_S}, {"days", DAY_S},       {"weeks", 7 * DAY_S}};
    size_t length = 0;

    *text += strspn(*text, " ");
    while (isalpha((unsigned char)(*text)[length]))
        length++;
    for (size_t i = 0; length && i < ARRAY_LEN(units); i++) {
        if (strncasecmp(*text, units[i].name, length) == 0) {
            *text += length + strspn(*text + length, " ");
            return units[i].seconds;
        }
    }
    return 0;
}

int duration_parse(const char *text, int64_t bare_unit_s, int64_t *seconds)
{
    double total = 0;

    if (clock_span_parse(text, &total) < 0) {
        do {
            bool first = total == 0;
            double number;
            int64_t unit_s;

            if (decimal_scan(&text, &number) < 0)
                return -1;
            unit_s = first && !*text ? bare_unit_s : time_unit_scan(&text);
            if (!unit_s)
                return -1;
            total += number * (double)unit_s;
        } while (*text);
    }
    if (total > LONGEST_SPAN_S)
        return -1;
    *seconds = llround(total);
    return 0;
}

/* Puts commas into the whole part of a printed number. */
static const char *group_digits(struct arena *arena, const char *number)
{
    char *grouped = arena_alloc(arena, 2 * strlen(number) + 1), *out = grouped;
    size_t digits;

    if (*number == '-')
        *out++ = *number++;
    for (digits = strspn(number, "0123456789"); digits > 0; digits--) {
        *out++ = *number++;
        if (digits > 1 && digits % 3 == 1)
            *out++ = ',';
    }
    memcpy(out, number, strlen(number) + 1);
    return grouped;
}

const char *count_format(struct arena *arena, int64_t count)
{
    char digits[24];

    if (!known(count))
        return "-";
    snprintf(digits, sizeof(digits), "%" PRId64, count);
    return group_digits(arena, digits);
}

const char *real_format(struct arena *arena, double value, int decimals)
{
    if (!isfinite(value))
        return "-";
    if (fabs(value) < 0.5 * pow(10, -decimals))
        value = 0; /* never "-0.0" */
    return group_digits(arena, arena_printf(arena, "%.*f", decimals, value));
}

const char *bytes_format(struct arena *arena, int64_t bytes)
{
    double size = (double)bytes / (double)KIB;
    const char *letter = SIZE_LETTERS;

    if (!known(bytes))
        return "-";
    if (fabs(size) < 1)
        return arena_printf(arena, "%" PRId64 "%s", bytes, bytes ? "B" : "");
    for (; fabs(size) >= 1024 && letter[1]; letter++)
        size /= 1024;
    if (size >= 100 || fabs(size - round(size)) < 0.05)
        return arena_printf(arena, "%.0f%c", size, *letter);
    return arena_printf(arena, "%.1f%c", size, *letter);
}

const char *duration_format(struct arena *arena, int64_t seconds)
{
    static const int64_t unit_s[] = {DAY_S, HOUR_S, MINUTE_S, 1};
    static const char letters[] = "dhms";
    const char *sign = seconds < 0 ? "-" : "";
    int64_t rest;
    size_t i = 0;

    if (!known(seconds))
        return "-";
    seconds = imaxabs(seconds);
    while (unit_s[i] > 1 && seconds < unit_s[i])
        i++;
    rest = unit_s[i] > 1 ? seconds % unit_s[i] / unit_s[i + 1] : 0;
    if (!rest)
        return arena_printf(arena, "%s%" PRId64 "%c", sign, seconds / unit_s[i], letters[i]);
    return arena_printf(arena, "%s%" PRId64 "%c %" PRId64 "%c", sign, seconds / unit_s[i],
                        letters[i], rest, letters[i + 1]);
}

const char *count_of(struct arena *arena, int64_t count, const char *noun)
{
    return arena_printf(arena, "%s %s%s", count_format(arena, count), noun, text_plural(count));
}
