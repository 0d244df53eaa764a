#include "measure/ear/ear_fields.h"

#include "base/csv.h"
#include "base/text.h"

#include <ctype.h>
#include <endian.h>
#include <math.h>
#include <string.h>

enum { MOST_EXACT_DIGITS = 15, LONGEST_NUMBER = 63 };

char ear_guess_delimiter(const char *line)
{
    size_t most = 0;
    char best = ';';

    for (const char *delimiter = ";,\t|"; *delimiter; delimiter++) {
        size_t count = 0;

        for (const char *at = line; *at; at++)
            count += *at == *delimiter;
        if (count > most) {
            most = count;
            best = *delimiter;
        }
    }
    return best;
}

/* The top bit of each of the eight bytes at TEXT that equals BYTE, the first in the lowest. */
static uint64_t matches(const char *text, char byte)
{
    static const uint64_t low_bits = 0x7F7F7F7F7F7F7F7F, ones = 0x0101010101010101;
    uint64_t word;

    memcpy(&word, text, sizeof(word));
    word = le64toh(word) ^ ones * (unsigned char)byte;
    return ~(((word & low_bits) + low_bits) | word | low_bits);
}

bool ear_cut(struct arena *arena, char *line, size_t length, char delimiter, text_list *fields)
{
    char *at = line, *end = line + length;
    const char **field;

    if (memchr(line, '"', length))
        return csv_cut(arena, line, delimiter, fields);
    if (fields->capacity <= length) {
        fields->capacity = 2 * length + 1;
        fields->items = ARENA_ARRAY(arena, const char *, fields->capacity);
    }
    field = fields->items;
    *field++ = line;
    for (; end - at >= (ptrdiff_t)sizeof(uint64_t); at += sizeof(uint64_t)) {
        for (uint64_t found = matches(at, delimiter); found; found &= found - 1) {
            char *cut = at + __builtin_ctzll(found) / 8;

            *cut = '\0';
            *field++ = cut + 1;
        }
    }
    for (; at < end; at++) {
        if (*at == delimiter) {
            *at = '\0';
            *field++ = at + 1;
        }
    }
    fields->count = (size_t)(field - fields->items);
    return true;
}

/* The mark of a number such as 0.5 or 1,234.56; 0 if it has none, or could be either, as 1.234. */
static char sure_decimal_mark(const char *field)
{
    size_t end = strlen(field);
    int64_t whole;
    char mark;

    if (field[strspn(field, "0123456789.,")])
        return 0;
    while (end && isdigit((unsigned char)field[end - 1]))
        end--;
    if (!end || strchr(field, field[end - 1]) != field + end - 1)
        return 0;
    mark = field[end - 1];
    if (strchr(field, mark == '.' ? ',' : '.') || csv_whole_parse(field, &whole) < 0)
        return mark;
    return 0;
}

char ear_guess_decimal_mark(const text_list *fields)
{
    int64_t points_ahead = 0;

    VECTOR_EACH (field, *fields) {
        char mark = sure_decimal_mark(*field);

        points_ahead += (mark == '.') - (mark == ',');
    }
    return points_ahead > 0 ? '.' : points_ahead < 0 ? ',' : 0;
}

static int odd_number(const char *field, char decimal_mark, double *value)
{
    char copy[LONGEST_NUMBER + 1], *text;
    size_t length = strlen(field);
    int64_t whole;

    if (length > LONGEST_NUMBER)
        return -1;
    text = text_trim(memcpy(copy, field, length + 1));
    for (char *c = text; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    if (decimal_mark && !strchr(text, decimal_mark) && csv_whole_parse(text, &whole) == 0) {
        *value = (double)whole;
        return 0;
    }
    if (*text && !text_in_list("nan,-nan,inf,-inf,-,---,na,n/a,#n/a,null", text))
        return csv_number_parse(text, ';', value);
    *value = NAN;
    return 0;
}

int ear_number(const char *field, char decimal_mark, double *value)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *at = field, *point = NULL;
    uint64_t digits = 0;

    for (;; at++) {
        if (*at >= '0' && *at <= '9')
            digits = digits * 10 + (uint64_t)(*at - '0');
        else if (*at == '.' && !point && at > field)
            point = at;
        else
            break;
    }
    /* Both sides of the division are exact, so it rounds as strtod does. */
    if (*at || at == field || at - field > MOST_EXACT_DIGITS || (point && decimal_mark == ','))
        return odd_number(field, decimal_mark, value);
    *value = point ? (double)(int64_t)digits / powers[at - point - 1] : (double)(int64_t)digits;
    return 0;
}
