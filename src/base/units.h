/* Numbers, sizes and durations, to and from text.
 *
 * A figure that was not measured is UNKNOWN if whole, NAN if real and NULL if text. Parsers check
 * the whole string, return 0 or -1, and write their result only on success. */
#pragma once

#include "base/arena.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define UNKNOWN INT64_MIN

#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)
#define GIB ((int64_t)1 << 30)
#define MINUTE_S ((int64_t)60)
#define HOUR_S ((int64_t)3600)
#define DAY_S ((int64_t)86400)

static inline bool known(int64_t value)
{
    return value != UNKNOWN;
}

static inline int64_t known_or(int64_t value, int64_t fallback)
{
    return known(value) ? value : fallback;
}

static inline double real_of(int64_t value)
{
    return known(value) ? (double)value : NAN;
}

/* Without its fraction; unknown if it does not fit. */
static inline int64_t integer_of(double value)
{
    return fabs(value) < 9e18 ? (int64_t)value : UNKNOWN;
}

static inline double real_or(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

/* These two leave out what is unknown, and so give NAN only where nothing is known. */
static inline double real_most(double a, double b)
{
    return isnan(a) || b > a ? b : a;
}

static inline void real_add(double *sum, double value)
{
    if (!isnan(value))
        *sum = real_or(*sum, 0) + value;
}

/* Unknown if either is, or if the result would overflow. */
int64_t known_sum(int64_t a, int64_t b);
int64_t known_product(int64_t a, int64_t b);
/* -1, 0 or 1, for sorting. */
int integer_compare(int64_t a, int64_t b);

/* Reads up to 18 digits at *TEXT and steps over them. */
int digits_scan(const char **text, int64_t *value);
int integer_parse(const char *text, int64_t *value);
/* Finite decimal numbers only. */
int real_parse(const char *text, double *value);
/* "64G", "1.5 TiB", "512mb": powers of 1024. A bare number counts BARE_UNIT bytes. */
int bytes_parse(const char *text, int64_t bare_unit, int64_t *bytes);
/* As schedulers print them: M:SS, H:MM:SS, D-HH, D-HH:MM or D-HH:MM:SS, with any fraction. */
int clock_span_parse(const char *text, double *seconds);
/* As people type them: the above, or "8h", "1d12h", "90 min". A bare number counts BARE_UNIT_S. */
int duration_parse(const char *text, int64_t bare_unit_s, int64_t *seconds);

/* For people: "12,345", "1,234.6", "3.5G", "2d 4h". Unknown gives "-". */
const char *count_format(struct arena *arena, int64_t count);
const char *real_format(struct arena *arena, double value, int decimals);
const char *bytes_format(struct arena *arena, int64_t bytes);
const char *duration_format(struct arena *arena, int64_t seconds);
/* "1 job", "12,345 jobs". */
const char *count_of(struct arena *arena, int64_t count, const char *noun);
