/* What a step's figures mean, in words. */
#include "commands/plot/plot.h"
#include "document/chart/scale.h"

#include <math.h>

enum { UNEVEN_FROM_PCT = 10, FAR_BELOW_PCT = 10 };

bool plotted_uses_gpus(const struct plotted *step)
{
    return step->summary.gpus > step->summary.idle_gpus;
}

double plotted_attainable_gflops(const struct plotted *step)
{
    if (!step->architecture || isnan(step->summary.intensity))
        return NAN;
    return fmin(architecture_peak_gflops(step->architecture),
                architecture_mem_gbs(step->architecture) * step->summary.intensity);
}

const char *plotted_bound(const struct plotted *step)
{
    double attainable = plotted_attainable_gflops(step);

    if (isnan(attainable))
        return NULL;
    return attainable < architecture_peak_gflops(step->architecture) ? "memory" : "compute";
}

double plotted_energy_delay(const struct plotted *step)
{
    return step->summary.energy_kwh * JOULES_A_KWH * step->summary.seconds;
}

static const char *figure(const struct plot *plot, double value)
{
    return axis_format(plot->arena, &(struct axis){0}, value);
}

static void describe_cpus(const struct plot *plot, const struct plotted *step, struct buffer *text)
{
    const struct summary *summary = &step->summary;
    double attainable = plotted_attainable_gflops(step), pct = 100 * summary->gflops / attainable;

    if (isnan(summary->intensity)) {
        buffer_printf(text, " has no place on a roofline: %s was not measured.",
                      isnan(summary->gflops) ? "GFLOPS" : "MEM_GBS");
        return;
    }
    if (isnan(attainable)) {
        buffer_printf(text, " did %s GFLOPS a node at %s FLOP/B.", figure(plot, summary->gflops),
                      figure(plot, summary->intensity));
        return;
    }
    buffer_printf(text, " is %s-bound: %s%% of the %s GFLOPS attainable at %s FLOP/B.",
                  plotted_bound(step), real_format(plot->arena, pct, pct < 1 ? 2 : 0),
                  figure(plot, attainable), figure(plot, summary->intensity));
    if (pct < FAR_BELOW_PCT)
        buffer_add_text(text, " So far below the roof, something else holds it back: idle cores, "
                              "latency or waiting.");
    else if (pct > 100)
        buffer_add_text(text, " Above the roof, it uses single precision or another architecture.");
}

static void describe_gpus(const struct plot *plot, const struct plotted *step, struct buffer *text)
{
    const struct summary *summary = &step->summary;

    buffer_add_text(text, " worked on its GPUs:");
    if (!isnan(summary->gpu_gflops))
        buffer_printf(text, " %s GFLOPS a node,", figure(plot, summary->gpu_gflops));
    if (!isnan(summary->gpu_util_pct))
        buffer_printf(text, " %.0f%% busy on average,", summary->gpu_util_pct);
    buffer_printf(text, " drawing %s W.", figure(plot, summary->gpu_power_w));
}

static void describe_balance(const struct plot *plot, const struct plotted *step,
                             struct buffer *text)
{
    const struct profile *profile = step->subject.profile;
    size_t metric = plotted_uses_gpus(step) ? METRIC_GPU_UTIL : METRIC_GFLOPS, measured = 0;
    const char *name = plot->set->metrics.items[metric].name, *slowest = NULL, *fastest = NULL;
    double least = INFINITY, most = 0, gap_pct;

    for (size_t i = 0; i < profile->nodes.count; i++) {
        struct subject node = subject_of_node(profile, i);
        double value = subject_mean(&node, step->summary.source, metric);

        measured += value >= 0;
        slowest = value < least ? node.nodes[0]->name : slowest;
        fastest = value > most ? node.nodes[0]->name : fastest;
        least = fmin(least, value);
        most = fmax(most, value);
    }
    if (measured < 2 || !fastest)
        return;
    gap_pct = 100 * (1 - least / most);
    if (gap_pct < UNEVEN_FROM_PCT)
        buffer_printf(text, " Its nodes are balanced to within %.0f%%.", fmax(ceil(gap_pct), 1));
    else
        buffer_printf(text,
                      " There is an imbalance between its nodes: %s is %.0f%% below %s in %s.",
                      slowest, gap_pct, fastest, name);
}

void plot_add_verdicts(const struct plot *plot)
{
    for (size_t i = 0; i < plot->steps.count && i < PLOT_MOST_DRAWN; i++) {
        const struct plotted *step = &plot->steps.items[i];
        struct buffer text = {0};

        if (!step->summary.has_metrics)
            continue;
        buffer_add_text(&text, step->subject.profile->id);
        (plotted_uses_gpus(step) ? describe_gpus : describe_cpus)(plot, step, &text);
        if (step->summary.idle_gpus)
            buffer_printf(&text, " %s of %s sat idle.",
                          count_format(plot->arena, step->summary.idle_gpus),
                          count_of(plot->arena, step->summary.gpus, "GPU"));
        describe_balance(plot, step, &text);
        document_bullet(plot->doc, "%s", buffer_finish(&text, plot->arena));
    }
}
