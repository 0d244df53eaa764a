/* The tables of plot: its jobs' figures, and its lists. */
#include "base/text.h"
#include "commands/plot/plot.h"

#include <math.h>

enum { MOST_GPUS_SHOWN = 8, SOME = COLUMN_OPTIONAL | COLUMN_MINOR };

static const struct column job_columns[] = {
    {"job", COLUMN_TEXT, 0, "the job and its step; sb is the batch script"},
    {"name", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_LOOSE, "the job's name"},
    {"nodes", COLUMN_COUNT, 0, "distinct nodes"},
    {"seconds", COLUMN_NUMBER, 0, "how long the step ran"},
    {"energy_kwh", COLUMN_NUMBER, COLUMN_PRECISE, "of all its nodes, GPUs included"},
    {"gflops", COLUMN_NUMBER, COLUMN_PRECISE, "of one node's CPUs"},
    {"mem_gbs", COLUMN_NUMBER, COLUMN_PRECISE, "memory bandwidth of one node"},
    {"intensity", COLUMN_NUMBER, COLUMN_PRECISE, "FLOP per byte of memory traffic"},
    {"gpu_gflops", COLUMN_NUMBER, SOME, "of one node's GPUs together"},
    {"gpu_util_pct", COLUMN_PERCENT, SOME, "mean use of the nodes' GPUs"},
    {"gpus", COLUMN_COUNT, SOME, "GPUs in its nodes"},
    {"idle_gpus", COLUMN_COUNT, SOME, "GPUs that were busy less than 5% of the time"},
    {"power_w", COLUMN_NUMBER, SOME, "mean power of one node"},
    {"cpi", COLUMN_NUMBER, SOME | COLUMN_PRECISE, "cycles per instruction"},
    {"gpu_power_w", COLUMN_NUMBER, COLUMN_DETAIL, "mean power of one node's GPUs together"},
    {"architecture", COLUMN_TEXT, COLUMN_DETAIL, "whose ceilings apply"},
    {"bound", COLUMN_TEXT, COLUMN_DETAIL, "the ceiling above its CPUs' work: memory or compute"},
    {"attainable_pct", COLUMN_PERCENT, COLUMN_DETAIL, "GFLOPS over that ceiling"},
    {"energy_delay_js", COLUMN_NUMBER, COLUMN_DETAIL, "energy times duration"},
    {"source", COLUMN_TEXT, COLUMN_DETAIL, "what these figures come from: averages or loops"},
};

void plot_add_jobs_table(const struct plot *plot)
{
    struct table *table = DOCUMENT_TABLE(plot->doc, "jobs", job_columns);

    VECTOR_EACH (step, plot->steps) {
        const struct summary *summary = &step->summary;

        table_put_text(table, step->subject.profile->id);
        table_put_text(table, step->subject.profile->name);
        table_put_integer(table, (int64_t)step->subject.node_count);
        table_put_real(table, summary->seconds);
        table_put_real(table, summary->energy_kwh);
        table_put_real(table, summary->gflops);
        table_put_real(table, summary->mem_gbs);
        table_put_real(table, summary->intensity);
        table_put_real(table, summary->gpu_gflops);
        table_put_real(table, summary->gpu_util_pct);
        table_put_integer(table, summary->has_metrics ? summary->gpus : UNKNOWN);
        table_put_integer(table, isnan(summary->gpu_util_pct) ? UNKNOWN : summary->idle_gpus);
        table_put_real(table, summary->power_w);
        table_put_real(table, summary->cpi);
        table_put_real(table, summary->gpu_power_w);
        table_put_text(table, step->architecture ? step->architecture->name : NULL);
        table_put_text(table, plotted_bound(step));
        table_put_real(table, 100 * summary->gflops / plotted_attainable_gflops(step));
        table_put_real(table, plotted_energy_delay(step));
        table_put_text(table, summary->source == RECORD_AVERAGE ? "averages" : "loops");
    }
}

static const struct column gpu_columns[] = {
    {"job", COLUMN_TEXT, 0, "the job and its step"},
    {"node", COLUMN_TEXT, 0, "the node that has the GPU"},
    {"gpu", COLUMN_COUNT, 0, "its number in the node"},
    {"util_pct", COLUMN_PERCENT, 0, "share of the time that it was busy"},
    {"power_w", COLUMN_NUMBER, 0, "its mean power"},
    {"gflops", COLUMN_NUMBER, COLUMN_OPTIONAL, "its floating-point rate"},
};

static void add_gpus_of(struct table *table, const struct plotted *step,
                        const struct profile_node *node)
{
    for (int gpu = 0; gpu < MOST_GPUS; gpu++) {
        struct gpu_sums means = gpu_means(node, step->summary.source, gpu);

        if (means.records == 0)
            continue;
        table_put_text(table, step->subject.profile->id);
        table_put_text(table, node->name);
        table_put_integer(table, gpu);
        table_put_real(table, means.util_pct);
        table_put_real(table, means.power_w);
        table_put_real(table, isnan(step->summary.gpu_gflops) ? NAN : means.gflops);
    }
}

void plot_add_gpus_table(const struct plot *plot)
{
    struct table *table = DOCUMENT_TABLE(plot->doc, "gpus", gpu_columns);

    VECTOR_EACH (step, plot->steps) {
        VECTOR_EACH (node, step->subject.profile->nodes)
            add_gpus_of(table, step, *node);
    }
    table->detail = !table_rows(table);
    table->preview_rows = MOST_GPUS_SHOWN;
}

static const struct column comparison_columns[] = {
    {"job", COLUMN_TEXT, 0, "the job and its step"},
    {"against", COLUMN_TEXT, 0, "the first job"},
    {"time_change_pct", COLUMN_PERCENT, 0, "how much longer it ran"},
    {"energy_change_pct", COLUMN_PERCENT, 0, "how much more energy it used"},
    {"edp_change_pct", COLUMN_PERCENT, 0, "how much larger its energy-delay product is"},
};

static const char *change_text(struct arena *arena, double change_pct)
{
    if (isnan(change_pct))
        return "unknown";
    if (fabs(change_pct) < 0.05)
        return "0%";
    return arena_printf(arena, "%s%s%%", change_pct > 0 ? "+" : "",
                        real_format(arena, change_pct, change_pct < 100));
}

/* People get a sentence about two jobs, and the table for more. */
void plot_add_comparison_table(const struct plot *plot)
{
    struct table *table = DOCUMENT_TABLE(plot->doc, "comparison", comparison_columns);
    const struct plotted *first = plot->steps.items;

    for (const struct plotted *step = first + 1; step < first + plot->steps.count; step++) {
        double time = 100 * (step->summary.seconds / first->summary.seconds - 1);
        double energy = 100 * (step->summary.energy_kwh / first->summary.energy_kwh - 1);
        double product = 100 * (plotted_energy_delay(step) / plotted_energy_delay(first) - 1);

        table_put_text(table, step->subject.profile->id);
        table_put_text(table, first->subject.profile->id);
        table_put_real(table, time);
        table_put_real(table, energy);
        table_put_real(table, product);
        if (plot->steps.count == 2)
            document_bullet(plot->doc,
                            "%s against %s: time %s, energy %s, energy-delay product %s.",
                            step->subject.profile->id, first->subject.profile->id,
                            change_text(plot->arena, time), change_text(plot->arena, energy),
                            change_text(plot->arena, product));
    }
    table->detail = plot->steps.count <= 2;
}

static const struct column metric_columns[] = {
    {"metric", COLUMN_TEXT, 0, "its name, for --time-metrics and --xvy-metrics"},
    {"unit", COLUMN_TEXT, 0, "the unit that it is shown in"},
    {"over_time", COLUMN_BOOLEAN, COLUMN_OPTIONAL, "whether the jobs' loops have it"},
    {"meaning", COLUMN_TEXT, COLUMN_PROSE, "what it measures"},
};

static bool has_column(const struct profile *profile, enum record_kind kind, const char *name)
{
    return map_get(&profile->measured[kind], name) != NULL;
}

static bool has_metric(const struct plot *plot, enum record_kind kind, const struct metric *metric)
{
    const char *part = text_after(metric->name, "GPU_");
    bool has = false;

    VECTOR_EACH (step, plot->steps) {
        const struct profile *profile = step->subject.profile;

        has |= has_column(profile, kind, metric->name);
        has |= metric->origin == FROM_INTENSITY && has_column(profile, kind, "GFLOPS") &&
               has_column(profile, kind, "MEM_GBS");
        for (int gpu = 0; part && gpu < MOST_GPUS; gpu++)
            has |= has_column(profile, kind, arena_printf(plot->arena, "GPU%d_%s", gpu, part));
    }
    return has;
}

void plot_list_metrics(const struct plot *plot)
{
    struct table *table = DOCUMENT_TABLE(plot->doc, "metrics", metric_columns);
    text_list names = metric_catalogue(plot->arena);
    struct map listed = {0};

    plot->doc->title = "EAR's metrics";
    VECTOR_EACH (column, plot->set->columns)
        *VECTOR_PUSH(plot->arena, names) = *column;
    VECTOR_EACH (name, names) {
        struct metric metric = metric_named(plot->arena, *name);
        bool over_time = has_metric(plot, RECORD_SAMPLE, &metric);

        if (!map_add(plot->arena, &listed, *name) ||
            (plot->steps.count && !over_time && !has_metric(plot, RECORD_AVERAGE, &metric)))
            continue;
        table_put_text(table, metric.name);
        table_put_text(table, metric.unit);
        table_put_integer(table, plot->steps.count ? over_time : UNKNOWN);
        table_put_text(table, metric.meaning);
    }
    if (!plot->steps.count)
        document_text(plot->doc, "GPU0_UTIL_PERC and the like name one GPU. Any other column of a "
                                 "job's files is a metric too, and older releases' names work.");
}

static const struct column architecture_columns[] = {
    {"name", COLUMN_TEXT, 0, "its name, for --arch"},
    {"hosts", COLUMN_TEXT, 0, "the nodes that it is chosen for"},
    {"cores", COLUMN_COUNT, 0, "cores of a node"},
    {"ghz", COLUMN_NUMBER, COLUMN_PRECISE, "their frequency"},
    {"flops_per_cycle", COLUMN_COUNT, 0, "of one core, in double precision"},
    {"mem_channels", COLUMN_COUNT, 0, "memory channels of a node"},
    {"mem_mts", COLUMN_COUNT, 0, "their rate, in MT/s"},
    {"power_w", COLUMN_COUNT, 0, "the CPUs' rated power"},
    {"dp_gflops", COLUMN_NUMBER, 0, "peak in double precision"},
    {"sp_gflops", COLUMN_NUMBER, 0, "peak in single precision"},
    {"hp_gflops", COLUMN_NUMBER, 0, "nominal peak in half precision"},
    {"mem_gbs", COLUMN_NUMBER, 0, "peak memory bandwidth"},
    {"origin", COLUMN_TEXT, 0, "where it is defined"},
};

void plot_list_architectures(const struct plot *plot)
{
    static const char *const origins[] = {[FROM_ARCH_FILE] = "--arch-file",
                                          [FROM_CONFIGURATION] = "configuration",
                                          [FROM_BUILT_IN] = "built in"};
    struct table *table = DOCUMENT_TABLE(plot->doc, "architectures", architecture_columns);

    plot->doc->title = "Architectures";
    table->as_cards = true;
    VECTOR_EACH (architecture, plot->architectures) {
        table_put_text(table, architecture->name);
        table_put_text(table, architecture->hosts);
        table_put_integer(table, llround(architecture->cores));
        table_put_real(table, architecture->ghz);
        table_put_integer(table, llround(architecture->flops_per_cycle));
        table_put_integer(table, llround(architecture->mem_channels));
        table_put_integer(table, llround(architecture->mem_mts));
        table_put_integer(table,
                          isnan(architecture->power_w) ? UNKNOWN : llround(architecture->power_w));
        for (int times = 1; times <= 4; times *= 2)
            table_put_real(table, times * architecture_peak_gflops(architecture));
        table_put_real(table, architecture_mem_gbs(architecture));
        table_put_text(table, origins[architecture->origin]);
    }
    document_note(plot->doc, "The built-in host names are those of one site, Snellius. Half "
                             "precision is nominal: these CPUs have no such arithmetic.");
}
