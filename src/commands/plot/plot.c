/* How did my job run? Its roofline, timelines and energy, from what EAR recorded. */
#include "commands/plot/plot.h"

#include "base/text.h"
#include "demo/profiles.h"

static index_vector want_metrics(struct plot *plot, const char *option)
{
    text_list names = args_all(&plot->request->args, option);
    index_vector metrics = {0};

    VECTOR_EACH (name, names)
        *VECTOR_PUSH(plot->arena, metrics) = profile_set_want(plot->set, *name);
    return metrics;
}

/* Any column of the files will do, so this waits until they are read. */
static int check_metrics(const struct plot *plot, struct error *err)
{
    text_list names = metric_catalogue(plot->arena);

    VECTOR_EACH (column, plot->set->columns)
        *VECTOR_PUSH(plot->arena, names) = *column;
    VECTOR_EACH (metric, plot->set->metrics) {
        bool exists = metric->meaning != NULL;

        VECTOR_EACH (name, names)
            exists |= text_equal(*name, metric->name);
        if (!exists)
            return error_usage(err, "unknown metric '%s'%s", metric->name,
                               text_nearest(metric->name, &names)
                                   ? text_suggest(plot->arena, metric->name, &names)
                                   : "; --list-metrics lists them");
    }
    return 0;
}

static void find_architecture(const struct plot *plot, struct plotted *step)
{
    const char *host = step->subject.nodes[0]->name;
    const struct architecture *found = architecture_of_host(&plot->architectures, host);

    step->architecture = found;
    if (!step->summary.has_metrics)
        return;
    if (!found) {
        document_note(plot->doc,
                      "The architecture of %s is unknown, so it has no ceilings. Name "
                      "one with --arch or --arch-file, or add it under 'architectures' in the "
                      "configuration.",
                      host);
        return;
    }
    if (found->hosts_are_built_in)
        document_note(plot->doc, "%s is assumed from Snellius's host names; --arch names another.",
                      found->name);
    for (size_t i = 1; i < step->subject.node_count; i++) {
        if (architecture_of_host(&plot->architectures, step->subject.nodes[i]->name) != found) {
            document_note(plot->doc, "%s ran on unlike nodes; its ceilings are those of %s.",
                          step->subject.profile->id, host);
            break;
        }
    }
}

static int find_architectures(struct plot *plot, struct error *err)
{
    const struct args *args = &plot->request->args;
    const char *name = args_text(args, "arch");
    const struct architecture *named = NULL;

    if (!name && plot->request->demo_store && !args_given(args, "csv") &&
        !args_given(args, "arch-file"))
        name = DEMO_ARCHITECTURE;
    if (name && architecture_named(plot->arena, &plot->architectures, name, &named, err) < 0)
        return -1;
    VECTOR_EACH (step, plot->steps) {
        step->architecture = named;
        if (!named)
            find_architecture(plot, step);
    }
    return 0;
}

static int draw(struct plot *plot, struct error *err)
{
    struct document *doc = plot->doc;

    if (!plot_names_jobs(plot))
        return error_usage(err, "name a job with -j, or saved files with -c; --demo has two jobs");
    if (plot->xy_metrics.count && plot->xy_metrics.count != 2)
        return error_usage(err, "--xvy-metrics takes two metrics, X and Y");
    if (plot_load(plot, err) < 0 || check_metrics(plot, err) < 0 ||
        find_architectures(plot, err) < 0)
        return -1;
    doc->is_picture = true;
    doc->title = plot->steps.count > 1 ? "How the jobs ran"
                                       : arena_printf(plot->arena, "How job %s ran",
                                                      plot->steps.items->subject.profile->id);
    plot_add_jobs_table(plot);
    plot_add_verdicts(plot);
    plot_add_comparison_table(plot);
    plot_add_gpus_table(plot);
    plot_add_picture(plot);
    return 0;
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    const struct args *args = &request->args;
    struct plot plot = {request->arena, request, doc, profile_set_create(request->arena)};
    bool lists_architectures = args_switch(args, "list-architectures");

    if (architectures_load(plot.arena, request->config, args_text(args, "arch-file"),
                           &plot.architectures, err) < 0)
        return -1;
    if (lists_architectures)
        plot_list_architectures(&plot);
    if (args_switch(args, "list-metrics")) {
        plot.set->surveys = true;
        if (plot_names_jobs(&plot) && plot_load(&plot, err) < 0)
            return -1;
        plot_list_metrics(&plot);
        return 0;
    }
    plot.time_metrics = want_metrics(&plot, "time-metrics");
    plot.xy_metrics = want_metrics(&plot, "xvy-metrics");
    return lists_architectures ? 0 : draw(&plot, err);
}

const struct command plot_command = {
    .name = "plot",
    .links = "eacctview",
    .topic = TOPIC_JOBS,
    .summary = "a job's roofline, timelines and energy, from EAR",
    .description =
        "Says whether a job was bound by memory or by compute, which GPUs sat idle and what it "
        "cost in energy, and draws it. It asks eacct, or reads CSV files of EAR 4 to 6: averages, "
        "loops or both. Several jobs are compared with the first.\n"
        "EAR records a job whose script has '#SBATCH --ear=on' and "
        "'#SBATCH --ear-policy=monitoring'; timelines also need 'export EARL_REPORT_LOOPS=1'.\n"
        "Under the name eacctview, muster is this command.",
    .params =
        (const struct param[]){
            {"jobid", PARAM_LIST, "JOB[.STEP]", .letter = 'j',
             .flags = PARAM_POSITIONAL | PARAM_REPEATED | PARAM_GREEDY,
             .help = "the jobs; without a step, the first that has metrics"},
            {"csv", PARAM_PATH, "FILE", .letter = 'c', .flags = PARAM_REPEATED | PARAM_GREEDY,
             .help = "read these files, and do not ask eacct"},
            {"time-metrics", PARAM_LIST, "METRIC", .flags = PARAM_REPEATED | PARAM_GREEDY,
             .help = "the timelines: CPI, MEM_GBS and GFLOPS, or the GPUs' for a GPU job"},
            {"xvy-metrics", PARAM_LIST, "METRIC", .flags = PARAM_REPEATED | PARAM_GREEDY,
             .help = "draw two metrics, X and Y, against each other in place of the roofline"},
            {"per-node", PARAM_SWITCH, .help = "draw each node, not their mean and range"},
            {"arch", PARAM_TEXT, "NAME",
             .help = "take this architecture's ceilings; a part will do"},
            {"arch-file", PARAM_PATH, "FILE", .help = "read architectures, in eacctview's layout"},
            {"list-metrics", PARAM_SWITCH, .help = "list the metrics, or those that a job has"},
            {"list-architectures", PARAM_SWITCH, .help = "list the architectures and their peaks"},
            {0},
        },
    .examples =
        EXAMPLES({"plot -j 4711", "one job"},
                 {"plot -j 4711.0 4712.0 --time-metrics DC_NODE_POWER_W", "two runs compared"},
                 {"plot -c apps.csv loops.csv --arch genoa -o job.html", "from saved files"},
                 {"plot --demo", "a made-up CPU job and GPU job"}),
    .is_view = true,
    .build = build,
};
