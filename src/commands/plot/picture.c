/* The picture of plot: energy and roofline on the left, timelines on the right. */
#include "base/text.h"
#include "commands/plot/plot.h"
#include "document/chart/scale.h"
#include "measure/ear/timeline.h"

#include <math.h>

enum { MOST_DOTS = 1000 };

/* A step, or with --per-node one of its nodes. Its index is its style in every panel. */
struct drawn {
    const char *name;
    struct plotted plotted;
};

struct picture {
    const struct plot *plot;
    struct arena *arena;
    VECTOR(struct drawn) drawn;
    VECTOR(struct chart *) charts;
};

static void choose_drawn(struct picture *picture)
{
    const struct plot *plot = picture->plot;
    bool per_node = args_switch(&plot->request->args, "per-node");
    size_t all = 0;

    VECTOR_EACH (step, plot->steps) {
        const struct profile *profile = step->subject.profile;

        for (size_t i = 0; i < (per_node ? profile->nodes.count : 1); i++) {
            struct drawn drawn = {profile->id, *step};

            if (all++ >= PLOT_MOST_DRAWN)
                continue;
            if (per_node) {
                drawn.plotted.subject = subject_of_node(profile, i);
                drawn.plotted.summary = subject_summarise(&drawn.plotted.subject);
                drawn.name = profile->nodes.items[i]->name;
            }
            if (per_node && plot->steps.count > 1)
                drawn.name = arena_printf(picture->arena, "%s %s", profile->id, drawn.name);
            *VECTOR_PUSH(picture->arena, picture->drawn) = drawn;
        }
    }
    if (all > PLOT_MOST_DRAWN)
        document_note(plot->doc, "The picture has the first %d of %zu %s.", PLOT_MOST_DRAWN, all,
                      per_node ? "nodes" : "steps; -j picks others");
}

static struct chart *add_chart(struct picture *picture, const char *name, const char *title,
                               enum chart_kind kind)
{
    struct chart *chart = document_chart(picture->plot->doc, name, title, kind);

    chart->place = picture->charts.count ? PLACE_BELOW : PLACE_ALONE;
    *VECTOR_PUSH(picture->arena, picture->charts) = chart;
    return chart;
}

static struct series *add_series(const struct picture *picture, struct chart *chart,
                                 const struct drawn *drawn)
{
    struct series *series = chart_add_series(chart, drawn->name);

    series->style = (int)(drawn - picture->drawn.items);
    return series;
}

static void add_energy(struct picture *picture)
{
    struct chart *chart = add_chart(picture, "energy", "Energy (kWh)", CHART_BAR);

    chart->y = (struct axis){"Energy", "kWh", .from_zero = true};
    VECTOR_EACH (drawn, picture->drawn)
        chart_add_point(chart, add_series(picture, chart, drawn),
                        chart_category(chart, drawn->name), drawn->plotted.summary.energy_kwh);
}

static void add_guide(struct chart *chart, const char *name, struct point from, struct point to)
{
    struct series *guide = chart_add_series(chart, name);

    guide->guide = true;
    chart_add_point(chart, guide, from.x, from.y);
    chart_add_point(chart, guide, to.x, to.y);
}

/* Half precision is nominal, as in eacctview. */
static const struct {
    const char *name;
    double times_dp;
} ceilings[] = {{"DP", 1}, {"SP", 2}, {"HP", 4}, {"1/4 node", 0.25}};
enum { HIGHEST_CEILING = 2 };

static void add_ceilings(struct chart *chart, const struct architecture *architecture)
{
    struct arena *arena = chart->arena;
    double peak = architecture_peak_gflops(architecture), gbs = architecture_mem_gbs(architecture);
    double highest = peak * ceilings[HIGHEST_CEILING].times_dp, start;

    chart->y.min = fmin(chart->y.min, peak / 30);
    chart->y.max = fmax(chart->y.max, highest * 1.2);
    chart->x.min = fmin(chart->x.min, chart->y.min / gbs);
    chart->x.max = fmax(chart->x.max, highest / gbs * 30);
    start = fmax(chart->x.min, chart->y.min / gbs);
    for (size_t i = 0; i < ARRAY_LEN(ceilings); i++) {
        double gflops = peak * ceilings[i].times_dp;

        add_guide(chart,
                  arena_printf(arena, "%s %s", ceilings[i].name, real_format(arena, gflops, 0)),
                  (struct point){gflops / gbs, gflops}, (struct point){chart->x.max, gflops});
    }
    add_guide(chart, arena_printf(arena, "%s GB/s", real_format(arena, gbs, 0)),
              (struct point){start, start * gbs}, (struct point){highest / gbs, highest});
}

static bool is_on_roofline(const struct drawn *drawn)
{
    return drawn->plotted.summary.intensity > 0;
}

/* The steps from FIRST on that ran on the same architecture as it. */
static void add_roofline(struct picture *picture, const struct drawn *first, int number)
{
    const struct architecture *architecture = first->plotted.architecture;
    struct arena *arena = picture->arena;
    struct chart *chart = add_chart(
        picture, number > 1 ? arena_printf(arena, "roofline_%d", number) : "roofline",
        arena_printf(arena, "Roofline: %s", architecture ? architecture->name : "unknown machine"),
        CHART_SCATTER);

    chart->x = (struct axis){"Intensity", "FLOP/B", AXIS_LOG, .min = INFINITY};
    chart->y = (struct axis){"GFLOPS", NULL, AXIS_LOG, .min = INFINITY};
    VECTOR_EACH (drawn, picture->drawn) {
        const struct summary *summary = &drawn->plotted.summary;

        if (drawn->plotted.architecture != architecture || !is_on_roofline(drawn))
            continue;
        /* EAR has no figure for a GPU's memory traffic, and so none for its intensity. */
        chart_add_point(chart, add_series(picture, chart, drawn), summary->intensity,
                        summary->gflops)
            ->label = plotted_uses_gpus(&drawn->plotted) ? "CPUs only" : NULL;
        chart->x.min = fmin(chart->x.min, summary->intensity / 3);
        chart->x.max = fmax(chart->x.max, summary->intensity * 3);
        chart->y.min = fmin(chart->y.min, summary->gflops / 3);
        chart->y.max = fmax(chart->y.max, summary->gflops * 3);
    }
    if (architecture)
        add_ceilings(chart, architecture);
}

/* One for each architecture, since a ceiling means nothing to a job that ran elsewhere. */
static void add_rooflines(struct picture *picture)
{
    int count = 0;

    VECTOR_EACH (drawn, picture->drawn) {
        bool is_first = is_on_roofline(drawn);

        for (const struct drawn *earlier = picture->drawn.items; earlier < drawn; earlier++)
            is_first &= !is_on_roofline(earlier) ||
                        earlier->plotted.architecture != drawn->plotted.architecture;
        if (is_first)
            add_roofline(picture, drawn, ++count);
    }
}

static struct axis axis_for(const struct picture *picture, size_t index)
{
    const struct metric *metric = &picture->plot->set->metrics.items[index];

    return (struct axis){metric->label, metric->unit};
}

static bool is_measured(const struct drawn *drawn, enum record_kind kind, size_t metric)
{
    return !isnan(subject_mean(&drawn->plotted.subject, kind, metric));
}

/* A dot for each node's averages; failing those, for evenly spaced samples. */
static void add_dots(struct picture *picture, struct chart *chart, const struct drawn *drawn)
{
    const struct profile_set *set = picture->plot->set;
    const struct subject *subject = &drawn->plotted.subject;
    size_t x = picture->plot->xy_metrics.items[0], y = picture->plot->xy_metrics.items[1];
    enum record_kind kind = RECORD_AVERAGE;
    struct series *series;
    size_t stride;

    while (kind < RECORD_KINDS && !(is_measured(drawn, kind, x) && is_measured(drawn, kind, y)))
        kind++;
    if (kind == RECORD_KINDS) {
        document_note(picture->plot->doc, "%s does not have both %s and %s.", drawn->name,
                      set->metrics.items[x].name, set->metrics.items[y].name);
        return;
    }
    series = add_series(picture, chart, drawn);
    stride = kind == RECORD_AVERAGE ? 1 : subject_records(subject, kind) / MOST_DOTS + 1;
    for (size_t node = 0; node < subject->node_count; node++) {
        for (size_t i = 0; i < record_count(set, subject->nodes[node], kind); i += stride) {
            const struct record *record = record_at(set, subject->nodes[node], kind, i);

            chart_add_point(chart, series, record->values[x], record->values[y]);
        }
    }
}

static void add_x_against_y(struct picture *picture)
{
    struct axis x = axis_for(picture, picture->plot->xy_metrics.items[0]);
    struct axis y = axis_for(picture, picture->plot->xy_metrics.items[1]);
    struct chart *chart =
        add_chart(picture, "xvy", arena_printf(picture->arena, "%s against %s", y.label, x.label),
                  CHART_SCATTER);

    chart->x = x;
    chart->y = y;
    VECTOR_EACH (drawn, picture->drawn)
        add_dots(picture, chart, drawn);
}

static bool any_has_samples(const struct picture *picture, size_t metric)
{
    VECTOR_EACH (drawn, picture->drawn) {
        if (is_measured(drawn, RECORD_SAMPLE, metric))
            return true;
    }
    return false;
}

/* Those that were named, or else those that suit the jobs; less those that no job has. */
static index_vector choose_timelines(const struct picture *picture)
{
    static const size_t for_cpus[] = {METRIC_CPI, METRIC_MEM_GBS, METRIC_GFLOPS, METRIC_GPU_UTIL};
    static const size_t for_gpus[] = {METRIC_GPU_UTIL, METRIC_GPU_POWER, METRIC_GPU_GFLOPS};
    const struct plot *plot = picture->plot;
    const size_t *wanted = plot->time_metrics.items;
    size_t count = plot->time_metrics.count, sampled = 0, on_gpus = 0;
    index_vector metrics = {0};

    VECTOR_EACH (drawn, picture->drawn) {
        bool has_samples = subject_records(&drawn->plotted.subject, RECORD_SAMPLE);

        sampled += has_samples;
        on_gpus += has_samples && plotted_uses_gpus(&drawn->plotted);
    }
    if (!count) {
        wanted = on_gpus == sampled ? for_gpus : for_cpus;
        count = on_gpus == sampled ? ARRAY_LEN(for_gpus) : ARRAY_LEN(for_cpus) - !on_gpus;
    }
    for (size_t i = 0; sampled && i < count; i++) {
        if (any_has_samples(picture, wanted[i]))
            *VECTOR_PUSH(picture->arena, metrics) = wanted[i];
        else
            document_note(plot->doc, "%s was not measured over time; --list-metrics says what was.",
                          plot->set->metrics.items[wanted[i]].name);
    }
    return metrics;
}

static struct chart *add_timeline(struct picture *picture, size_t metric, bool by_clock,
                                  struct extent *span)
{
    struct axis y = axis_for(picture, metric);
    struct chart *chart = add_chart(picture, picture->plot->set->metrics.items[metric].name,
                                    axis_title(picture->arena, &y), CHART_LINE);

    chart->y = y;
    VECTOR_EACH (drawn, picture->drawn) {
        struct series *series;
        timeline points;

        if (!is_measured(drawn, RECORD_SAMPLE, metric))
            continue;
        series = add_series(picture, chart, drawn);
        points = timeline_of(&drawn->plotted.subject, metric, by_clock);
        VECTOR_EACH (point, points) {
            struct point *added = chart_add_point(chart, series, point->at, point->value);

            added->low = point->low;
            added->high = point->high;
            extent_add(span, point->at);
        }
    }
    return chart;
}

static void add_timelines(struct picture *picture)
{
    index_vector metrics = choose_timelines(picture);
    struct chart **charts = ARENA_ARRAY(picture->arena, struct chart *, metrics.count);
    bool by_clock = true, has_bands = false;
    struct extent span = {0};

    VECTOR_EACH (drawn, picture->drawn) {
        by_clock &= timeline_has_clock(drawn->plotted.subject.profile);
        has_bands |= drawn->plotted.subject.node_count > 1;
    }
    for (size_t i = 0; i < metrics.count; i++)
        charts[i] = add_timeline(picture, metrics.items[i], by_clock, &span);
    for (size_t i = 0; i < metrics.count; i++) {
        charts[i]->place = i ? PLACE_BELOW : PLACE_BESIDE;
        charts[i]->x = (struct axis){
            arena_printf(picture->arena, "%s%s", by_clock ? "Time" : "Sample",
                         has_bands ? "; nodes' mean and range" : ""),
            .scale = by_clock ? AXIS_DURATION : AXIS_LINEAR, .from_zero = true, .max = span.high};
    }
    if (!by_clock)
        document_note(picture->plot->doc, "Loops from before EAR 4.2 have no clock: timelines "
                                          "count samples, and give no time or energy.");
}

void plot_add_picture(const struct plot *plot)
{
    struct picture picture = {plot, plot->arena};
    size_t before_timelines;

    choose_drawn(&picture);
    add_energy(&picture);
    (plot->xy_metrics.count ? add_x_against_y : add_rooflines)(&picture);
    before_timelines = picture.charts.count;
    add_timelines(&picture);
    /* With no timelines, the right is free for the roofline. */
    if (picture.charts.count == before_timelines && before_timelines > 1)
        picture.charts.items[1]->place = PLACE_BESIDE;
}
