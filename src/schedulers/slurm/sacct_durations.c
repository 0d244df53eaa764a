#include "schedulers/slurm/sacct_durations.h"

#include "base/csv.h"
#include "base/text.h"
#include "schedulers/slurm/sacct_row.h"

#include <math.h>
#include <string.h>

#define LONGEST_DAYS 1e5

/* NAN unless TEXT is a bare number. */
static double number_of(const char *text)
{
    double number;

    return text && !strchr(text, ':') && csv_number_parse(text, ';', &number) == 0 && number >= 0 &&
                   number < LONGEST_DAYS
               ? number
               : NAN;
}

/* NAN unless TEXT is such as "10:00" or "1:30 PM". */
static double hours_and_minutes_s(const char *text)
{
    int64_t hours, minutes;

    if (!text || digits_scan(&text, &hours) < 0 || *text++ != ':' ||
        digits_scan(&text, &minutes) < 0)
        return NAN;
    if (text_equal(text, " AM") || text_equal(text, " PM"))
        hours = hours % 12 + (text[1] == 'P' ? 12 : 0);
    else if (*text)
        return NAN;
    return (double)hours * HOUR_S + (double)minutes * MINUTE_S;
}

static bool is_odd(const char *text)
{
    return text && *text && strchr(text, ':') == strrchr(text, ':') && *text <= '9';
}

bool sacct_durations_are_odd(const struct durations *durations, const struct sacct_row *row)
{
    return durations->style > DURATIONS_AS_SLURM || is_odd(row->values[SACCT_ELAPSED]) ||
           is_odd(row->values[SACCT_TIME_LIMIT]);
}

int64_t sacct_row_span_s(const struct reading *reading, const struct sacct_row *row)
{
    struct moments start, end;
    struct error ignored;

    if (sacct_row_time(reading, row, SACCT_START, &start, &ignored) < 0 ||
        sacct_row_time(reading, row, SACCT_END, &end, &ignored) < 0 || !known(start.early) ||
        end.early < start.early)
        return UNKNOWN;
    return end.early - start.early;
}

/* What the row's other fields make of its elapsed time, or NAN. */
static double witnessed_s(const struct reading *reading, const struct sacct_row *row)
{
    const char *raw = row->values[SACCT_ELAPSED_RAW];
    int64_t seconds;

    if (!raw || csv_whole_parse(raw, &seconds) < 0)
        seconds = sacct_row_span_s(reading, row);
    return real_of(seconds);
}

static bool is_nearer(double a_s, double b_s, double true_s)
{
    return fabs(a_s - true_s) < fabs(b_s - true_s);
}

static void learn_style(struct durations *durations, const char *elapsed, double true_s)
{
    double number = number_of(elapsed), clock_s = hours_and_minutes_s(elapsed);

    if (number > 0 && true_s > 0)
        durations->style =
            is_nearer(number * DAY_S, number, true_s) ? DURATIONS_IN_DAYS : DURATIONS_AS_SLURM;
    else if (clock_s > 0 && true_s > 0)
        durations->style = is_nearer(clock_s, clock_s / MINUTE_S, true_s) ? DURATIONS_IN_HOURS
                                                                          : DURATIONS_AS_SLURM;
    else if (durations->style != DURATIONS_UNPROVEN)
        return;
    else if (number > floor(number) && (number < 1 || csv_whole_parse(elapsed, &(int64_t){0}) < 0))
        durations->style = DURATIONS_IN_DAYS;
    else if (clock_s >= 0 && text_ends(elapsed, "M"))
        durations->style = DURATIONS_IN_HOURS;
    else if (clock_s > 0)
        durations->doubt = "An Elapsed such as 10:00 is read as minutes and seconds, but a "
                           "spreadsheet may have meant hours and minutes. Start and End, or "
                           "ElapsedRaw, would settle it.";
}

/* NAN if it stands as it is. */
static double mended_s(enum duration_style style, enum sacct_field field, const char *text)
{
    double number = number_of(text);

    if (style == DURATIONS_IN_HOURS)
        return hours_and_minutes_s(text);
    if (style == DURATIONS_IN_DAYS || (field == SACCT_TIME_LIMIT && number > 0 && number < 1))
        return number * DAY_S;
    return NAN;
}

/* How much rounding may have taken off TEXT. */
static double precision_s(enum duration_style style, const char *text)
{
    const char *mark = strpbrk(text, ".,");

    if (style == DURATIONS_IN_HOURS || !mark)
        return MINUTE_S;
    return fmax(DAY_S * pow(10, -(double)strspn(mark + 1, "0123456789")), 1);
}

void sacct_durations_mend(struct arena *arena, const struct reading *reading,
                          struct durations *durations, struct sacct_row *row)
{
    static const enum sacct_field fields[] = {SACCT_ELAPSED,   SACCT_TIME_LIMIT, SACCT_HELD_CPU,
                                              SACCT_TOTAL_CPU, SACCT_USER_CPU,   SACCT_SYSTEM_CPU,
                                              SACCT_MEAN_CPU};
    double true_s = witnessed_s(reading, row);

    learn_style(durations, row->values[SACCT_ELAPSED], true_s);
    for (size_t i = 0; i < ARRAY_LEN(fields); i++) {
        const char *text = row->values[fields[i]];
        double seconds = mended_s(durations->style, fields[i], text);

        if (isnan(seconds))
            continue;
        if (fields[i] == SACCT_ELAPSED &&
            fabs(seconds - true_s) <= precision_s(durations->style, text))
            seconds = true_s;
        if (fields[i] == SACCT_TIME_LIMIT)
            seconds = round(seconds / MINUTE_S) * MINUTE_S;
        row->values[fields[i]] = arena_printf(arena, "0:%.3f", seconds);
    }
}
