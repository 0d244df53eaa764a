#include "commands/reports/gpu_timeline.h"

#include "base/text.h"
#include "query/capacity.h"
#include "request/report.h"

#include <math.h>
#include <sys/param.h>
#include <time.h>

#define LONGEST_SPAN_S (100 * 366 * DAY_S)
/* Less than this is what the rounding of a running sum leaves over. */
#define LEAST_GPUS 1e-7
/* Figures may disagree by this share before they contradict each other. */
#define TOLERANCE 0.02

/* The query has the columns NAME_change and NAME_within for each. */
static const char *const queried_names[] = {[GPUS_HELD] = "held",
                                            [GPUS_MEASURED] = "measured",
                                            [GPUS_USED] = "used",
                                            [GPUS_WAITING] = "waiting"};

/* From the next hour on there are CHANGE more GPUs, and in this one WITHIN more on average. */
struct step {
    int64_t hour;
    struct level *level;
    enum gpu_measure measure;
    double change, within;
};

/* One type's running sums: its GPUs now, and its GPU hours in the present hour. */
struct level {
    size_t type;
    bool has_nodes;
    double gpus[GPU_MEASURES];
    struct gpu_hours hour;
};

/* The query's rows, which are too many to be sorted as steps: a list of them for each hour. */
struct job_change {
    struct level *level;
    struct job_change *next;
};

struct job_changes {
    const struct table *table;
    int64_t first_hour;
    struct job_change *rows, **by_hour;
    size_t change_at[ARRAY_LEN(queried_names)], within_at[ARRAY_LEN(queried_names)];
};

struct sweep {
    struct arena *arena;
    struct history *history;
    struct gpu_timeline *timeline;
    struct capacity capacity;
    int64_t phase_s; /* where local hours begin, in zones that are not whole hours from UTC */
    struct job_changes jobs;
    VECTOR(struct step) steps; /* of the nodes */
    size_t next_step;
    VECTOR(struct level *) levels;
    struct map levels_by_type;
    bool sees_all_holders;
    bool knows_all_nodes; /* no job held a type that no known node has */
    bool types_agree;     /* jobs and nodes name their types alike */
};

double gpu_mean(const struct gpu_hours *hours, enum gpu_measure measure)
{
    if (measure == GPUS_USED && hours->of[GPUS_HELD] > 0 && hours->of[GPUS_MEASURED] == 0)
        return NAN;
    return hours->span_h[measure] > 0 ? hours->of[measure] / hours->span_h[measure] : NAN;
}

double gpu_held_pct(const struct gpu_hours *hours)
{
    return report_percent(gpu_mean(hours, GPUS_HELD_OF_CAPACITY), gpu_mean(hours, GPUS_CAPACITY));
}

static struct level *level_of(struct sweep *sweep, const char *type)
{
    void **place = map_place(sweep->arena, &sweep->levels_by_type, type);

    if (!*place) {
        struct level *level = *place = ARENA_NEW(sweep->arena, struct level);

        level->type = sweep->levels.count;
        *VECTOR_PUSH(sweep->arena, sweep->levels) = level;
        *VECTOR_PUSH(sweep->arena, sweep->timeline->types) = (struct gpu_track){type, .cost = NAN};
    }
    return *place;
}

static int64_t hour_of(const struct sweep *sweep, int64_t time)
{
    return time - (time - sweep->phase_s + HOUR_S) % HOUR_S;
}

static void add_span(struct sweep *sweep, struct level *level, enum gpu_measure measure,
                     struct window span, double gpus)
{
    for (int edge = 0; edge < 2; edge++) {
        int64_t time = edge ? span.until : span.since, hour = hour_of(sweep, time);
        double change = edge ? -gpus : gpus;

        *VECTOR_PUSH(sweep->arena, sweep->steps) = (struct step){
            hour, level, measure, change, change * (double)(hour + HOUR_S - time) / (double)HOUR_S};
    }
}

static void add_sums(struct gpu_track *track, double gpu_s, double cost_s)
{
    track->gpu_hours += gpu_s;
    if (!isnan(cost_s))
        track->cost = fmax(track->cost, 0) + cost_s;
}

/* Seconds add up without rounding, and so alike in any order. */
static void turn_into_hours(struct gpu_track *track)
{
    track->gpu_hours /= HOUR_S;
    track->cost /= HOUR_S;
}

static int read_jobs(struct sweep *sweep, struct window span, struct error *err)
{
    struct job_changes *jobs = &sweep->jobs;
    size_t type_at, time_at, gpu_at, cost_at, rows;
    int64_t first_hour = hour_of(sweep, span.since);
    struct table *table;

    if (history_table(sweep->history, "commands/reports/gpu_timeline.sql",
                      BINDINGS(BIND_INTEGER("phase_s", sweep->phase_s),
                               BIND_TIME("first_time", span.since),
                               BIND_TIME("last_time", span.until)),
                      &table, err) < 0)
        return -1;
    rows = table_rows(table);
    *jobs = (struct job_changes){table, first_hour,
                                 ARENA_ARRAY(sweep->arena, struct job_change, rows + 1),
                                 ARENA_ARRAY(sweep->arena, struct job_change *,
                                             (size_t)((span.until - first_hour) / HOUR_S) + 1)};
    for (size_t i = 0; i < ARRAY_LEN(queried_names); i++) {
        jobs->change_at[i] =
            table_column(table, arena_printf(sweep->arena, "%s_change", queried_names[i]));
        jobs->within_at[i] =
            table_column(table, arena_printf(sweep->arena, "%s_within", queried_names[i]));
    }
    type_at = table_column(table, "gpu_type");
    time_at = table_column(table, "time");
    gpu_at = table_column(table, "gpu_s");
    cost_at = table_column(table, "cost_s");
    for (size_t row = 0; row < rows; row++) {
        struct level *level = level_of(sweep, table_cell(table, row, type_at).text);
        struct job_change **first =
            &jobs->by_hour[(table_cell(table, row, time_at).integer - first_hour) / HOUR_S];
        double gpu_s = table_cell(table, row, gpu_at).real,
               cost_s = table_cell(table, row, cost_at).real;

        add_sums(&sweep->timeline->types.items[level->type], gpu_s, cost_s);
        add_sums(&sweep->timeline->all, gpu_s, cost_s);
        jobs->rows[row] = (struct job_change){level, *first};
        *first = &jobs->rows[row];
    }
    VECTOR_EACH (track, sweep->timeline->types)
        turn_into_hours(track);
    turn_into_hours(&sweep->timeline->all);
    return 0;
}

static void apply_jobs(const struct job_changes *jobs, int64_t hour)
{
    for (const struct job_change *change = jobs->by_hour[(hour - jobs->first_hour) / HOUR_S];
         change; change = change->next) {
        size_t row = (size_t)(change - jobs->rows);

        for (size_t i = 0; i < ARRAY_LEN(queried_names); i++) {
            change->level->gpus[i] += table_cell(jobs->table, row, jobs->change_at[i]).real;
            change->level->hour.of[i] += table_cell(jobs->table, row, jobs->within_at[i]).real;
        }
    }
}

static int read_nodes(struct sweep *sweep, struct error *err)
{
    static const enum gpu_measure measures[GPU_STATES] = {[GPUS_EXIST] = GPUS_CAPACITY,
                                                          [GPUS_ARE_DOWN] = GPUS_DOWN,
                                                          [GPUS_ARE_RESERVED] = GPUS_RESERVED};
    bool has_reserved = false;
    struct table *held;

    if (capacity_read(sweep->history, &sweep->capacity, err) < 0)
        return -1;
    VECTOR_EACH (span, sweep->capacity.spans) {
        struct level *level = level_of(sweep, span->gpu_type);

        level->has_nodes = true;
        has_reserved |= span->state == GPUS_ARE_RESERVED;
        add_span(sweep, level, measures[span->state], (struct window){span->since, span->until},
                 (double)span->gpus);
    }
    if (!has_reserved)
        return 0;
    if (capacity_load(sweep->history, &sweep->capacity, err) < 0 ||
        history_table(sweep->history, "commands/reports/gpu_timeline_reserved.sql", NULL, &held,
                      err) < 0)
        return -1;
    for (size_t row = 0; row < table_rows(held); row++)
        add_span(
            sweep, level_of(sweep, table_text(held, row, "gpu_type")), GPUS_RESERVED,
            (struct window){table_integer(held, row, "since"), table_integer(held, row, "until")},
            -table_real(held, row, "gpus"));
    return 0;
}

/* GPUs that were held under a type that no node has are either of nodes that are not known, or of
 * known ones under another name. */
static void compare_types(struct sweep *sweep)
{
    const struct level *untyped = map_get(&sweep->levels_by_type, NULL);
    const struct filter *filter = &sweep->history->filter;

    sweep->sees_all_holders = !sweep->history->scope && !filter->user && !filter->account &&
                              !filter->qos && !filter->state && !sweep->capacity.is_shared;
    sweep->knows_all_nodes = sweep->types_agree = true;
    VECTOR_EACH (level, sweep->levels) {
        const struct gpu_track *track = &sweep->timeline->types.items[(*level)->type];

        if ((*level)->has_nodes || track->gpu_hours <= TOLERANCE * sweep->timeline->all.gpu_hours)
            continue;
        if (!track->type || (untyped && untyped->has_nodes))
            sweep->types_agree = false;
        else
            sweep->knows_all_nodes = false;
    }
}

static void add_hours(struct gpu_hours *sum, const struct gpu_hours *more)
{
    for (int i = 0; i < GPU_MEASURES; i++) {
        sum->of[i] += more->span_h[i] > 0 ? more->of[i] : 0;
        sum->span_h[i] += more->span_h[i];
    }
}

static void track_hour(struct sweep *sweep, struct gpu_track *track, const struct gpu_hours *hour)
{
    if (track->periods.count < sweep->timeline->starts.count)
        *VECTOR_PUSH(sweep->arena, track->periods) = (struct gpu_hours){0};
    add_hours(&track->periods.items[track->periods.count - 1], hour);
    add_hours(&track->whole, hour);
    track->peak_held = fmax(track->peak_held, gpu_mean(hour, GPUS_HELD));
}

/* Of one hour: how much is covered, and how much of that has known nodes and outages. */
struct knowledge {
    double covered_h, nodes_h, outages_h;
};

static struct knowledge knowledge_of(const struct sweep *sweep, int64_t hour)
{
    struct window span = {hour, hour + HOUR_S};
    struct knowledge known = {
        (double)windows_seconds(&sweep->history->coverage->spans, span) / (double)HOUR_S,
        (double)windows_seconds(&sweep->capacity.known, span) / (double)HOUR_S,
        (double)windows_seconds(&sweep->capacity.outages_known, span) / (double)HOUR_S};

    /* What was held is known by the hour, and so cannot be set against a part of one. */
    if (known.nodes_h < (1 - TOLERANCE) * known.covered_h)
        known.nodes_h = 0;
    if (known.nodes_h == 0 || known.outages_h < (1 - TOLERANCE) * known.covered_h)
        known.outages_h = 0;
    return known;
}

/* Works out the measures that follow from the others, and says for how long each is known. */
static void settle(const struct sweep *sweep, struct gpu_hours *hour, struct knowledge known,
                   bool has_nodes, bool knows_holders)
{
    double *of = hour->of;

    if (!has_nodes ||
        (knows_holders && of[GPUS_HELD] > (1 + TOLERANCE) * of[GPUS_CAPACITY] + LEAST_GPUS))
        known.nodes_h = known.outages_h = 0;
    of[GPUS_HELD_OF_CAPACITY] = of[GPUS_HELD];
    of[GPUS_IDLE] = fmax(of[GPUS_CAPACITY] - of[GPUS_HELD] - of[GPUS_DOWN] - of[GPUS_RESERVED], 0);
    for (enum gpu_measure i = 0; i < GPU_MEASURES; i++)
        hour->span_h[i] = i < GPUS_CAPACITY ? known.covered_h
                          : i < GPUS_DOWN   ? known.nodes_h
                                            : known.outages_h;
    if (!knows_holders)
        hour->span_h[GPUS_HELD_OF_CAPACITY] = 0;
    if (!knows_holders || !sweep->sees_all_holders)
        hour->span_h[GPUS_IDLE] = 0;
}

static void sweep_hour(struct sweep *sweep, int64_t hour)
{
    struct gpu_timeline *timeline = sweep->timeline;
    struct knowledge known = knowledge_of(sweep, hour);
    struct gpu_hours all = {0};
    struct tm local = {0};

    apply_jobs(&sweep->jobs, hour);
    for (;
         sweep->next_step < sweep->steps.count && sweep->steps.items[sweep->next_step].hour <= hour;
         sweep->next_step++) {
        const struct step *step = &sweep->steps.items[sweep->next_step];

        step->level->gpus[step->measure] += step->change;
        step->level->hour.of[step->measure] += step->within;
    }
    VECTOR_EACH (item, sweep->levels) {
        struct level *level = *item;

        for (int i = 0; i < GPU_MEASURES; i++) {
            level->hour.of[i] = level->hour.of[i] < LEAST_GPUS ? 0 : level->hour.of[i];
            all.of[i] += level->hour.of[i];
        }
        settle(sweep, &level->hour, known, level->has_nodes, sweep->types_agree);
        track_hour(sweep, &timeline->types.items[level->type], &level->hour);
        for (int i = 0; i < GPU_MEASURES; i++)
            level->hour.of[i] = level->gpus[i];
    }
    settle(sweep, &all, known, sweep->knows_all_nodes, true);
    track_hour(sweep, &timeline->all, &all);
    localtime_r(&(time_t){hour}, &local);
    add_hours(&timeline->week[(local.tm_wday + WEEK_DAYS - 1) % WEEK_DAYS][local.tm_hour], &all);
}

static int compare_steps(const void *a, const void *b)
{
    return integer_compare(((const struct step *)a)->hour, ((const struct step *)b)->hour);
}

static int compare_tracks(const void *left, const void *right)
{
    const struct gpu_track *a = left, *b = right;
    double more = b->gpu_hours - a->gpu_hours;

    return more != 0 ? (more > 0) - (more < 0) : text_compare(a->type, b->type);
}

int gpu_timeline_read(struct history *history, int64_t most_periods, struct gpu_timeline *timeline,
                      struct error *err)
{
    struct window span = coverage_extent(history->coverage);
    struct sweep sweep = {history->database->arena, history, timeline};
    int64_t period_end = UNKNOWN;

    *timeline = (struct gpu_timeline){.all.cost = NAN};
    if (!known(span.since))
        return 0;
    if (span.until - span.since > LONGEST_SPAN_S)
        return error_usage(err,
                           "the window is over a century long; narrow it with --since and --until");
    sweep.phase_s = period_next(PERIOD_HOUR, span.until) % HOUR_S;
    if (read_jobs(&sweep, span, err) < 0 || read_nodes(&sweep, err) < 0)
        return -1;
    if (!sweep.levels.count)
        return 0;
    compare_types(&sweep);
    VECTOR_SORT(sweep.steps, compare_steps);
    timeline->period = period_for(span.until - span.since, most_periods);
    for (int64_t hour = hour_of(&sweep, span.since); hour < span.until; hour += HOUR_S) {
        /* A window that ends just now has one second of the next period, which is none to show. */
        if (hour >= period_end && (span.until - hour > 1 || !known(period_end))) {
            *VECTOR_PUSH(sweep.arena, timeline->starts) = period_start(timeline->period, hour);
            period_end = period_next(timeline->period, hour);
        }
        sweep_hour(&sweep, hour);
    }
    VECTOR_SORT(timeline->types, compare_tracks);
    return 0;
}
