#include "document/chart/scale.h"

#include "base/clock.h"
#include "base/utf8.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum { LABEL_GAP = 2, MOST_TICKS = 64, MONTHS_A_YEAR = 12, WEEK_DAYS = 7 };
static const double SMALLEST = 1 / SCALE_LARGEST;
/* Later moments have no date. */
static const double LATEST_S = 1e11;
/* Of a step: what rounding errors may amount to. */
static const double SLACK = 1e-6;

void extent_add(struct extent *extent, double value)
{
    if (!isfinite(value))
        return;
    value = fmax(fmin(value, SCALE_LARGEST), -SCALE_LARGEST);
    if (!extent->count++)
        extent->low = extent->high = value;
    extent->low = MIN(extent->low, value);
    extent->high = MAX(extent->high, value);
    if (value > SMALLEST && (extent->least_positive == 0 || value < extent->least_positive))
        extent->least_positive = value;
    extent->has_fractions |= value != floor(value);
}

double scale_at(const struct scale *scale, double value)
{
    if (!isfinite(value))
        return NAN;
    if (scale->kind == AXIS_LOG)
        return value > 0 ? log(value / scale->min) / log(scale->max / scale->min) : NAN;
    return (value - scale->min) / (scale->max - scale->min);
}

double scale_within(const struct scale *scale, double value)
{
    return isfinite(value) ? fmin(fmax(scale_at(scale, value), 0), 1) : NAN;
}

size_t scale_label_width(const struct scale *scale)
{
    size_t width = 0;

    VECTOR_EACH (tick, scale->ticks)
        width = MAX(width, utf8_width(tick->label));
    return width;
}

static int decimals_of(double step)
{
    int decimals = 0;

    while (fabs(step - round(step)) > SLACK * step) {
        step *= 10;
        decimals++;
    }
    return decimals;
}

/* A multiple of STEP, on an axis that goes up to LARGEST_SHOWN: "0.25", "1,500", "20k". */
static const char *number_label(struct arena *arena, double value, double step,
                                double largest_shown)
{
    const char *suffix = " kMGT";

    if (fabs(value) < step / 2)
        return "0";
    if (largest_shown >= 1e15 || step < 1e-6)
        return arena_printf(arena, "%.9g", value);
    for (; largest_shown >= (*suffix == ' ' ? 1e4 : 1e3) && step >= 100; suffix++) {
        value /= 1000;
        step /= 1000;
        largest_shown /= 1000;
    }
    return arena_printf(arena, "%s%.*s", real_format(arena, value, decimals_of(step)),
                        *suffix != ' ', suffix);
}

const char *axis_format(struct arena *arena, const struct axis *axis, double value)
{
    double size = fabs(value);

    if (!isfinite(value))
        return "-";
    if (axis->scale == AXIS_CATEGORY && value >= 0 && value < (double)axis->categories.count) {
        const char *category = axis->categories.items[(size_t)value];

        return category ? utf8_clean(arena, category) : "-";
    }
    if (axis->scale == AXIS_TIME && size < LATEST_S)
        return time_format(arena, llround(value));
    if (axis->scale == AXIS_DURATION && size < LATEST_S)
        return duration_format(arena, llround(value));
    if (size >= 1e15 || (size > 0 && size < 1e-6))
        return arena_printf(arena, "%.3g", value);
    if (value == floor(value))
        return real_format(arena, value, 0);
    return real_format(arena, value, (int)fmax(2 - floor(log10(size)), 0));
}

/* One try at an axis. Each kind of scale tries ever larger steps until its ticks fit. */
struct attempt {
    struct arena *arena;
    const struct axis *axis;
    const struct scale_wish *wish;
    double low, high;
    bool may_widen, whole_steps;
    struct scale scale;
};

static void add_tick(struct attempt *attempt, double value, const char *label)
{
    double at = scale_at(&attempt->scale, value);

    if (at > -SLACK && at < 1 + SLACK)
        *VECTOR_PUSH(attempt->arena, attempt->scale.ticks) =
            (struct tick){fmin(fmax(at, 0), 1), label};
}

static bool ticks_fit(const struct attempt *attempt)
{
    const struct tick *ticks = attempt->scale.ticks.items;
    double length = attempt->wish->length_chars;

    if (attempt->scale.ticks.count > MAX(attempt->wish->most_intervals, 2) + 1)
        return false;
    for (size_t i = 1; length > 0 && i < attempt->scale.ticks.count; i++) {
        size_t widths = utf8_width(ticks[i - 1].label) + utf8_width(ticks[i].label);

        if ((ticks[i].at - ticks[i - 1].at) * length < (double)widths / 2 + LABEL_GAP)
            return false;
    }
    return true;
}

static void begin(struct attempt *attempt, double wide_low, double wide_high)
{
    attempt->scale.min = attempt->may_widen ? wide_low : attempt->low;
    attempt->scale.max = attempt->may_widen ? wide_high : attempt->high;
    attempt->scale.ticks.count = 0;
}

/* True if there is no need, or no room, for a larger step. */
static bool try_multiples(struct attempt *attempt, double step)
{
    double first = floor(attempt->low / step + SLACK), last = ceil(attempt->high / step - SLACK);

    if (last - first > MOST_TICKS)
        return false;
    last = fmax(last, first + 1);
    begin(attempt, first * step, last * step);
    for (int i = 0; i <= (int)(last - first); i++) {
        double value = (first + i) * step;

        add_tick(attempt, value,
                 attempt->scale.kind == AXIS_DURATION && value != 0
                     ? duration_format(attempt->arena, llround(value))
                     : number_label(attempt->arena, value, step, fmax(-first, last) * step));
    }
    return ticks_fit(attempt) || step >= attempt->high - attempt->low;
}

static void fit_linear(struct attempt *attempt, double unit)
{
    static const double usual[] = {1, 2, 2.5, 5, 0}, more[] = {1, 1.5, 2, 2.5, 3, 4, 5, 8, 0};
    /* With two intervals, the usual steps could leave half of the axis empty. */
    const double *factors = attempt->wish->most_intervals > 2 ? usual : more;

    for (int power = (int)floor(log10((attempt->high - attempt->low) / unit / MOST_TICKS));;
         power++) {
        for (size_t i = 0; factors[i] > 0; i++) {
            double step = factors[i] * pow(10, power);

            if ((!attempt->whole_steps || step == floor(step)) &&
                try_multiples(attempt, step * unit))
                return;
        }
    }
}

static const int clock_steps_s[] = {1,   2,   5,    10,   15,   30,    60,    120,  300,
                                    600, 900, 1800, 3600, 7200, 10800, 21600, 43200};

static void fit_duration(struct attempt *attempt)
{
    for (size_t i = 0; i < ARRAY_LEN(clock_steps_s); i++) {
        if (try_multiples(attempt, clock_steps_s[i]))
            return;
    }
    attempt->whole_steps = true;
    fit_linear(attempt, (double)DAY_S);
}

/* The Nth of 1, 2, 5, 10, 20, ... */
static double one_two_five(int n)
{
    static const double factors[] = {1, 2, 5};
    int decade = (int)floor(n / 3.0);

    return factors[n - 3 * decade] * pow(10, decade);
}

/* Ticks at every STRIDE-th of 1, 2, 5, 10, ...: a stride of 3 gives the decades. */
static bool try_log(struct attempt *attempt, int stride)
{
    int first = (int)floor(3 * log10(attempt->low) / stride) * stride - stride, last;

    while (one_two_five(first + stride) <= attempt->low * (1 + SLACK))
        first += stride;
    for (last = first + stride; one_two_five(last) < attempt->high * (1 - SLACK);)
        last += stride;
    begin(attempt, one_two_five(first), one_two_five(last));
    for (int n = first; n <= last; n += stride)
        add_tick(attempt, one_two_five(n),
                 number_label(attempt->arena, one_two_five(n), one_two_five(n), one_two_five(n)));
    return ticks_fit(attempt) || (stride > 1 && last - first <= 2 * stride);
}

static void fit_log(struct attempt *attempt)
{
    int stride = 1;

    while (!try_log(attempt, stride))
        stride += stride == 1 ? 2 : 3;
}

static struct tm local_parts(double time)
{
    struct tm parts = {0};

    localtime_r(&(time_t){(time_t)time}, &parts);
    return parts;
}

static void add_moment(struct attempt *attempt, int64_t wall, const char *format)
{
    int64_t time = time_from_local(wall);

    add_tick(attempt, (double)time, time_format_as(attempt->arena, time, format));
}

/* Ticks fall on the local clock's round times; weeks begin on Monday. */
static bool try_clock(struct attempt *attempt, int64_t step_s)
{
    struct tm parts = local_parts(attempt->low);
    int64_t wall = time_from_date(parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
    double steps = (attempt->high - attempt->low) / (double)step_s;

    if (steps > MOST_TICKS)
        return false;
    if (step_s >= WEEK_DAYS * DAY_S)
        wall -= (parts.tm_wday + WEEK_DAYS - 1) % WEEK_DAYS * DAY_S;
    wall += (parts.tm_hour * HOUR_S + parts.tm_min * MINUTE_S + parts.tm_sec) / step_s * step_s;
    begin(attempt, attempt->low, attempt->high);
    for (int i = 0; i < (int)steps + 3; i++, wall += step_s)
        add_moment(attempt, wall,
                   wall % DAY_S == 0   ? "%b %-d"
                   : step_s < MINUTE_S ? "%H:%M:%S"
                                       : "%H:%M");
    return ticks_fit(attempt);
}

static bool try_months(struct attempt *attempt, int step)
{
    struct tm low = local_parts(attempt->low), high = local_parts(attempt->high);
    int first = ((low.tm_year + 1900) * MONTHS_A_YEAR + low.tm_mon) / step * step;
    int last = (high.tm_year + 1900) * MONTHS_A_YEAR + high.tm_mon;

    if ((last - first) / step > MOST_TICKS)
        return false;
    begin(attempt, attempt->low, attempt->high);
    for (int month = first; month <= last; month += step) {
        bool needs_year = month % MONTHS_A_YEAR == 0 || !attempt->scale.ticks.count;

        add_moment(attempt, time_from_date(month / MONTHS_A_YEAR, month % MONTHS_A_YEAR + 1, 1),
                   step >= MONTHS_A_YEAR ? "%Y"
                   : needs_year          ? "%b %Y"
                                         : "%b");
    }
    return ticks_fit(attempt);
}

static void fit_time(struct attempt *attempt)
{
    static const int days[] = {1, 2, 7, 14}, months[] = {1, 2, 3, 6};

    for (size_t i = 0; i < ARRAY_LEN(clock_steps_s); i++) {
        if (try_clock(attempt, clock_steps_s[i]))
            return;
    }
    for (size_t i = 0; i < ARRAY_LEN(days); i++) {
        if (try_clock(attempt, days[i] * DAY_S))
            return;
    }
    for (size_t i = 0; i < ARRAY_LEN(months); i++) {
        if (try_months(attempt, months[i]))
            return;
    }
    for (int n = 0; !try_months(attempt, MONTHS_A_YEAR * (int)one_two_five(n));)
        n++;
}

static void fit_categories(struct attempt *attempt)
{
    size_t count = MAX(attempt->axis->categories.count, 1), stride = count / MOST_TICKS;

    do {
        stride++;
        attempt->scale = (struct scale){AXIS_CATEGORY, -0.5, (double)count - 0.5};
        for (size_t i = 0; i < count; i += stride)
            add_tick(attempt, (double)i, axis_format(attempt->arena, attempt->axis, (double)i));
    } while (!ticks_fit(attempt));
}

/* Gives a range to data that has none. */
static void open_range(struct attempt *attempt)
{
    double value = attempt->low, margin = fabs(value) / 10;

    if (attempt->high - value > fmax(1e-9 * fabs(value), SMALLEST))
        return;
    if (attempt->scale.kind == AXIS_LOG) {
        attempt->low = value / 2;
        attempt->high = value * 2;
        return;
    }
    if (attempt->scale.kind == AXIS_TIME)
        margin = (double)DAY_S;
    else if (attempt->whole_steps || margin < SMALLEST)
        margin = fmax(margin, 1);
    attempt->low = value >= 0 ? fmax(value - margin, 0) : value - margin;
    attempt->high = value + margin;
}

static void choose_range(struct attempt *attempt, const struct extent *extent)
{
    const struct axis *axis = attempt->axis;

    attempt->low = extent->low;
    attempt->high = extent->high;
    if (axis->min < axis->max && isfinite(axis->max - axis->min) &&
        (axis->scale != AXIS_LOG || axis->min > 0)) {
        attempt->low = axis->min;
        attempt->high = axis->max;
        attempt->may_widen = attempt->whole_steps = false;
    } else if (axis->scale == AXIS_LOG) {
        attempt->low = extent->least_positive > 0 ? extent->least_positive : 1;
        attempt->high = fmax(attempt->high, attempt->low);
        /* The shortest bar must still have a length. */
        attempt->low /= attempt->wish->from_zero ? 2 : 1;
    } else if (axis->from_zero || attempt->wish->from_zero) {
        attempt->low = fmin(attempt->low, 0);
        attempt->high = fmax(attempt->high, 0);
    }
    if ((axis->scale == AXIS_TIME && (attempt->low < 0 || attempt->high > LATEST_S)) ||
        (axis->scale == AXIS_DURATION && fmax(-attempt->low, attempt->high) > LATEST_S))
        attempt->scale.kind = AXIS_LINEAR;
    open_range(attempt);
}

const char *axis_title(struct arena *arena, const struct axis *axis)
{
    if (axis->label && axis->unit && *axis->unit && !strstr(axis->label, axis->unit))
        return utf8_clean(arena, arena_printf(arena, "%s (%s)", axis->label, axis->unit));
    return utf8_clean(arena, axis->label ? axis->label : axis->unit ? axis->unit : "");
}

struct scale scale_fit(struct arena *arena, const struct axis *axis, const struct extent *extent,
                       const struct scale_wish *wish)
{
    struct attempt attempt = {
        .arena = arena,
        .axis = axis,
        .wish = wish,
        .may_widen = wish->end_on_ticks,
        .whole_steps = !extent->has_fractions,
        .scale.kind = axis->scale,
    };

    choose_range(&attempt, extent);
    switch (attempt.scale.kind) {
    case AXIS_LINEAR:
        fit_linear(&attempt, 1);
        break;
    case AXIS_LOG:
        fit_log(&attempt);
        break;
    case AXIS_TIME:
        fit_time(&attempt);
        break;
    case AXIS_DURATION:
        fit_duration(&attempt);
        break;
    case AXIS_CATEGORY:
        fit_categories(&attempt);
        break;
    }
    attempt.scale.title = axis_title(arena, axis);
    return attempt.scale;
}
