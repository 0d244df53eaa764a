#include "commands/reports/gpu_timeline.h"

#include "base/text.h"
#include "request/report.h"

#include <math.h>
#include <sys/param.h>
#include <time.h>

#define LONGEST_SPAN_S (100 * 366 * DAY_S)
/* Less than this is what the rounding of a running sum leaves over. */
#define LEAST_GPUS 1e-7

/* The query has the columns NAME_change and NAME_within for each. */
static const char *const measure_names[GPU_MEASURES] = {[GPUS_HELD] = "held",
                                                        [GPUS_MEASURED] = "measured",
                                                        [GPUS_USED] = "used",
                                                        [GPUS_WAITING] = "waiting"};

/* One type's running sums: its GPUs now, and its GPU hours in the present hour. */
struct level {
    double gpus[GPU_MEASURES];
    struct gpu_hours hour;
};

struct sweep {
    struct arena *arena;
    struct gpu_timeline *timeline;
    const struct table *changes;
    size_t next_row;
    size_t change_at[GPU_MEASURES], within_at[GPU_MEASURES]; /* columns of the changes */
    struct map levels_by_type;
    struct level *levels; /* one for each of the timeline's types */
};

static void add_hours(struct gpu_hours *sum, const struct gpu_hours *more)
{
    for (int i = 0; i < GPU_MEASURES; i++)
        sum->of[i] += more->of[i];
    sum->span_h += more->span_h;
}

static void track_hour(struct sweep *sweep, struct gpu_track *track, const struct gpu_hours *hour)
{
    if (track->periods.count < sweep->timeline->starts.count)
        *VECTOR_PUSH(sweep->arena, track->periods) = (struct gpu_hours){0};
    add_hours(&track->periods.items[track->periods.count - 1], hour);
    add_hours(&track->whole, hour);
    track->peak_held = fmax(track->peak_held, hour->of[GPUS_HELD] / hour->span_h);
}

static void apply_changes(struct sweep *sweep, int64_t hour)
{
    const struct table *changes = sweep->changes;

    for (; sweep->next_row < table_rows(changes) &&
           table_integer(changes, sweep->next_row, "time") <= hour;
         sweep->next_row++) {
        struct level *level =
            map_get(&sweep->levels_by_type, table_text(changes, sweep->next_row, "gpu_type"));

        for (size_t i = 0; i < GPU_MEASURES; i++) {
            level->gpus[i] += table_cell(changes, sweep->next_row, sweep->change_at[i]).real;
            level->hour.of[i] += table_cell(changes, sweep->next_row, sweep->within_at[i]).real;
        }
    }
}

/* SPAN_H of the hour that begins at HOUR lies within the window. */
static void sweep_hour(struct sweep *sweep, int64_t hour, double span_h)
{
    struct gpu_timeline *timeline = sweep->timeline;
    struct gpu_hours all = {0};
    struct tm local = {0};

    apply_changes(sweep, hour);
    for (size_t type = 0; type < timeline->types.count; type++) {
        struct level *level = &sweep->levels[type];

        level->hour.span_h = span_h;
        for (int i = 0; i < GPU_MEASURES; i++)
            level->hour.of[i] = level->hour.of[i] < LEAST_GPUS ? 0 : level->hour.of[i];
        track_hour(sweep, &timeline->types.items[type], &level->hour);
        add_hours(&all, &level->hour);
        for (int i = 0; i < GPU_MEASURES; i++)
            level->hour.of[i] = level->gpus[i];
    }
    all.span_h = span_h;
    track_hour(sweep, &timeline->all, &all);
    localtime_r(&(time_t){hour}, &local);
    add_hours(&timeline->week[(local.tm_wday + WEEK_DAYS - 1) % WEEK_DAYS][local.tm_hour], &all);
}

/* Makes a track and a level for each type, and gives the span of the changes. */
static struct window survey(struct sweep *sweep)
{
    struct window span = {INT64_MAX, 0};
    struct gpu_timeline *timeline = sweep->timeline;
    struct map seen = {0};

    for (size_t row = 0; row < table_rows(sweep->changes); row++) {
        const char *type = table_text(sweep->changes, row, "gpu_type");

        if (map_add(sweep->arena, &seen, type))
            VECTOR_PUSH(sweep->arena, timeline->types)->type = type;
        span.since = MIN(span.since, table_integer(sweep->changes, row, "first_time"));
        span.until = MAX(span.until, table_integer(sweep->changes, row, "last_time"));
    }
    sweep->levels = ARENA_ARRAY(sweep->arena, struct level, timeline->types.count);
    for (size_t i = 0; i < timeline->types.count; i++)
        *map_place(sweep->arena, &sweep->levels_by_type, timeline->types.items[i].type) =
            &sweep->levels[i];
    return span;
}

static int compare_tracks(const void *left, const void *right)
{
    const struct gpu_track *a = left, *b = right;
    double more = b->whole.of[GPUS_HELD] - a->whole.of[GPUS_HELD];

    return more != 0 ? (more > 0) - (more < 0) : text_compare(a->type, b->type);
}

int gpu_timeline_read(struct history *history, int64_t most_periods, struct gpu_timeline *timeline,
                      struct error *err)
{
    struct arena *arena = history->database->arena;
    struct table *changes;
    struct sweep sweep = {.arena = arena, .timeline = timeline};
    /* Where local hours begin, in zones that are not a whole number of hours from UTC. */
    int64_t phase_s =
        period_next(PERIOD_HOUR, known_or(history->window.until, time(NULL))) % HOUR_S;
    int64_t period_end = UNKNOWN;
    struct window span;

    *timeline = (struct gpu_timeline){0};
    if (history_table(history, "commands/reports/gpu_timeline.sql",
                      BINDINGS(BIND_INTEGER("phase_s", phase_s)), &changes, err) < 0)
        return -1;
    if (!table_rows(changes))
        return 0;
    sweep.changes = changes;
    for (size_t i = 0; i < GPU_MEASURES; i++) {
        sweep.change_at[i] =
            table_column(changes, arena_printf(arena, "%s_change", measure_names[i]));
        sweep.within_at[i] =
            table_column(changes, arena_printf(arena, "%s_within", measure_names[i]));
    }
    span = survey(&sweep);
    span = (struct window){known_or(history->window.since, span.since),
                           known_or(history->window.until, span.until)};
    if (span.until - span.since > LONGEST_SPAN_S)
        return error_usage(err,
                           "the window is over a century long; narrow it with --since and --until");
    timeline->period = period_for(span.until - span.since, most_periods);
    for (int64_t hour = span.since - (span.since - phase_s + HOUR_S) % HOUR_S; hour < span.until;
         hour += HOUR_S) {
        /* A window that ends just now has one second of the next period, which is none to show. */
        if (hour >= period_end && (span.until - hour > 1 || !known(period_end))) {
            *VECTOR_PUSH(arena, timeline->starts) = period_start(timeline->period, hour);
            period_end = period_next(timeline->period, hour);
        }
        sweep_hour(&sweep, hour,
                   (double)(MIN(hour + HOUR_S, span.until) - MAX(hour, span.since)) /
                       (double)HOUR_S);
    }
    VECTOR_SORT(timeline->types, compare_tracks);
    return 0;
}
