/* The picture of jobs that have samples: GPUs on the left, and the rest on the right. */
#include "assess/timeline_verdict.h"
#include "base/text.h"
#include "commands/plot/plot.h"
#include "commands/plot/timelines.h"

#include <math.h>

enum { MOST_POINTS = 600 };
enum quantity { GPU_USE, GPU_MEMORY, GPU_POWER, CPU_USE, MEMORY, DISK, QUANTITIES };

static const struct {
    const char *name, *title, *label, *unit, *limit;
    bool is_amount; /* joined samples keep its peak; a rate keeps its mean */
} quantities[] = {
    [GPU_USE] = {"gpu_use", "GPU use (%)", "Use", "%"},
    [GPU_MEMORY] = {"gpu_memory", "GPU memory (GiB)", "Memory", "GiB", "size", true},
    [GPU_POWER] = {"gpu_power", "GPU power (W)", "Power", "W"},
    [CPU_USE] = {"cpu_use", "Busy cores", "Cores", NULL, "held"},
    [MEMORY] = {"memory", "Memory (GiB)", "Memory", "GiB", "limit", true},
    [DISK] = {"disk", "Disk traffic (MiB/s)", "Disk traffic", "MiB/s"},
};

struct reading {
    double time, span_s, value;
};

/* One GPU's or one node's. */
struct curve {
    const char *name;
    double start_time, limit;
    VECTOR(struct reading) readings;
};

typedef VECTOR(struct curve) curve_list;

static double gibibytes(int64_t bytes)
{
    return real_of(bytes) / (double)GIB;
}

static void read_gpu(struct arena *arena, const struct gpu_series *gpu, enum quantity quantity,
                     struct curve *curve)
{
    curve->limit = quantity == GPU_MEMORY ? gibibytes(gpu->mem_bytes) : NAN;
    VECTOR_EACH (sample, gpu->samples)
        *VECTOR_PUSH(arena, curve->readings) =
            (struct reading){sample->time, sample->span_s,
                             quantity == GPU_USE      ? sample->util_pct
                             : quantity == GPU_MEMORY ? gibibytes(sample->mem_used_bytes)
                                                      : sample->power_w};
}

static void read_node(struct arena *arena, const struct run *run, const struct node_series *node,
                      enum quantity quantity, struct curve *curve)
{
    int64_t cpus = timeline_node_cpus(run, node);

    curve->limit = quantity == MEMORY ? gibibytes(timeline_node_mem_bytes(run, node))
                   : quantity == CPU_USE && known(cpus) ? (double)cpus
                                                        : NAN;
    VECTOR_EACH (sample, node->samples)
        *VECTOR_PUSH(arena, curve->readings) = (struct reading){
            sample->time, sample->span_s,
            quantity == CPU_USE ? sample->busy_cpus
            : quantity == MEMORY
                ? gibibytes(sample->mem_used_bytes)
                : (sample->read_bytes_per_s + sample->written_bytes_per_s) / (double)MIB};
}

static const char *curve_name(const struct timelines *timelines, const struct timed_job *job,
                              const char *part, bool is_only_part)
{
    if (timelines->jobs.count == 1)
        return part;
    return is_only_part ? job->run->id
                        : arena_printf(timelines->doc->arena, "%s %s", job->run->id, part);
}

static curve_list curves_of(const struct timelines *timelines, enum quantity quantity, size_t *all)
{
    struct arena *arena = timelines->doc->arena;
    curve_list curves = {0};

    *all = 0;
    VECTOR_EACH (job, timelines->jobs) {
        bool has_one_node = job->samples.nodes.count == 1;

        VECTOR_EACH (node, job->samples.nodes) {
            for (size_t i = 0; i < (quantity < CPU_USE ? node->gpus.count : 1); i++) {
                if ((*all)++ >= PLOT_MOST_DRAWN)
                    continue;
                struct curve *curve = VECTOR_PUSH(arena, curves);

                curve->start_time = job->samples.first_time;
                if (quantity >= CPU_USE) {
                    curve->name = curve_name(timelines, job, node->node, has_one_node);
                    read_node(arena, job->run, node, quantity, curve);
                    continue;
                }
                const char *gpu =
                    timeline_gpu_name(arena, &job->samples, node, &node->gpus.items[i]);

                curve->name = curve_name(timelines, job,
                                         has_one_node ? arena_printf(arena, "GPU %s", gpu) : gpu,
                                         has_one_node && node->gpus.count == 1);
                read_gpu(arena, &node->gpus.items[i], quantity, curve);
            }
        }
    }
    return curves;
}

/* NAN if nothing is known. */
static double highest_of(const curve_list *curves)
{
    double highest = NAN;

    VECTOR_EACH (curve, *curves) {
        VECTOR_EACH (reading, curve->readings)
            highest = fmax(highest, reading->value);
    }
    return highest;
}

static void add_curve(struct chart *chart, const struct curve *curve, int style, bool is_amount)
{
    struct series *series = chart_add_series(chart, curve->name);
    size_t count = curve->readings.count, step = count / MOST_POINTS + 1;
    const struct reading *all = curve->readings.items;

    series->style = style;
    for (size_t first = 0, end; first < count; first = end) {
        double sum = 0, known_s = 0, peak = NAN;
        bool is_cut = false;

        for (end = first; end < count && end < first + step && !is_cut; end++) {
            is_cut =
                end + 1 < count && all[end + 1].time - all[end].time > 3 * all[end + 1].span_s + 1;
            peak = fmax(peak, all[end].value);
            sum += isnan(all[end].value) ? 0 : all[end].value * all[end].span_s;
            known_s += isnan(all[end].value) ? 0 : all[end].span_s;
        }
        chart_add_point(chart, series, all[end - 1].time - curve->start_time,
                        is_amount || known_s <= 0 ? peak : sum / known_s);
        if (is_cut)
            chart_add_point(chart, series, all[end - 1].time - curve->start_time, NAN);
    }
}

/* Only one that all curves share. */
static void add_limit(struct chart *chart, const curve_list *curves, const char *name)
{
    struct series *guide;

    VECTOR_EACH (curve, *curves) {
        if (curve->limit != curves->items->limit)
            return;
    }
    guide = chart_add_series(chart, name);
    guide->guide = true;
    chart_add_point(chart, guide, NAN, curves->items->limit);
}

/* A name looks the same in every chart, and no two look alike. */
static int style_of(struct arena *arena, text_list *names, const char *name)
{
    VECTOR_EACH (seen, *names) {
        if (text_equal(*seen, name))
            return (int)(seen - names->items);
    }
    *VECTOR_PUSH(arena, *names) = name;
    return (int)names->count - 1;
}

void timelines_add_charts(const struct timelines *timelines)
{
    struct document *doc = timelines->doc;
    enum quantity last = QUANTITIES;
    text_list names = {0};
    double longest_s = 0;

    VECTOR_EACH (job, timelines->jobs)
        longest_s = fmax(longest_s, job->samples.last_time - job->samples.first_time);
    for (enum quantity quantity = GPU_USE; quantity < QUANTITIES; quantity++) {
        size_t all;
        curve_list curves = curves_of(timelines, quantity, &all);
        double highest = highest_of(&curves);
        struct chart *chart;

        if (isnan(highest) || (quantity == DISK && highest < 1))
            continue;
        chart =
            document_chart(doc, quantities[quantity].name, quantities[quantity].title, CHART_LINE);
        chart->place = last == QUANTITIES                      ? PLACE_ALONE
                       : last < CPU_USE && quantity >= CPU_USE ? PLACE_BESIDE
                                                               : PLACE_BELOW;
        chart->x = (struct axis){"Time", NULL, AXIS_DURATION, .max = longest_s};
        chart->y = (struct axis){quantities[quantity].label, quantities[quantity].unit,
                                 .from_zero = true, .max = quantity == GPU_USE ? 100 : 0};
        VECTOR_EACH (curve, curves)
            add_curve(chart, curve, style_of(doc->arena, &names, curve->name),
                      quantities[quantity].is_amount);
        add_limit(chart, &curves, quantities[quantity].limit);
        if (all > PLOT_MOST_DRAWN)
            document_note(doc, "The picture has the first %d of %zu %s.", PLOT_MOST_DRAWN, all,
                          quantity < CPU_USE ? "GPUs" : "nodes");
        last = quantity;
    }
}
