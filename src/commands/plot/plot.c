/* How did my job run? Its timelines from any source, and from EAR its roofline and energy too. */
#include "commands/plot/plot.h"

#include "base/file.h"
#include "base/text.h"
#include "commands/plot/timelines.h"
#include "demo/profiles.h"
#include "request/history_source.h"
#include "request/live_source.h"
#include "request/live_use.h"

#include <sys/stat.h>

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

/* Sets *HAS_METRICS if EAR has more of some job than its time and energy. */
static int build_from_ear(struct request *request, struct document *doc, text_list ids,
                          bool *has_metrics, struct error *err)
{
    const struct args *args = &request->args;
    struct plot plot = {request->arena, request, doc, profile_set_create(request->arena), ids};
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
    if (!lists_architectures && draw(&plot, err) < 0)
        return -1;
    VECTOR_EACH (step, plot.steps)
        *has_metrics |= step->summary.has_metrics;
    return 0;
}

/* The first option that only EAR can serve, or NULL. */
static const char *option_of_ear(const struct args *args)
{
    static const char *const options[] = {"time-metrics", "xvy-metrics",  "arch",
                                          "arch-file",    "list-metrics", "list-architectures"};

    for (size_t i = 0; i < ARRAY_LEN(options); i++) {
        if (args_given(args, options[i]))
            return options[i];
    }
    return NULL;
}

static bool are_ids_of_ear(const text_list *ids)
{
    int64_t job, step;

    VECTOR_EACH (id, *ids) {
        if (profile_id_parse(*id, &job, &step) < 0)
            return false;
    }
    return true;
}

static int build_from_samples(struct request *request, struct document *doc, struct error *err)
{
    struct timelines timelines = {request, doc};

    if (option_of_ear(&request->args))
        return error_usage(err, "--%s is for EAR's profiles, not for samples",
                           option_of_ear(&request->args));
    if (args_switch(&request->args, "follow") && timelines_follow(request, err) < 0)
        return -1;
    return timelines_load(&timelines, err) < 0 ? -1 : timelines_show(&timelines, err);
}

/* Whether EAR's answer, or its failure, is all that there is to say. */
static bool is_ear_alone(const struct timelines *timelines, bool has_answered)
{
    return !timelines->jobs.count &&
           (has_answered || (!timelines->own_ids.count && !timelines->places.troubles.count));
}

/* EAR's picture says the most, where its library ran. Elsewhere samples say more. */
static int build_from_best(struct request *request, struct document *doc, struct error *err)
{
    struct timelines timelines = {request, document_create(doc->arena, doc->command, request->now)};
    bool wants_ear = option_of_ear(&request->args), has_metrics = false, is_loaded = false;
    bool has_ear = wants_ear || request->demo_store || program_find(request->arena, "eacct");
    text_list ids = args_all(&request->args, "jobid");
    int rc = -1;

    if (!are_ids_of_ear(&ids)) {
        if (timelines_load(&timelines, err) < 0)
            return -1;
        is_loaded = true;
        ids = timelines.own_ids;
        has_ear &= ids.count && are_ids_of_ear(&ids);
    }
    if (has_ear &&
        ((rc = build_from_ear(request, doc, ids, &has_metrics, err)) < 0 ? err->wrong_usage
                                                                         : has_metrics))
        return rc;
    if (!is_loaded && !wants_ear && timelines_load(&timelines, err) < 0)
        return -1;
    if (has_ear && (wants_ear || is_ear_alone(&timelines, rc == 0))) {
        request_note_troubles(request, doc, &timelines.places);
        return rc;
    }
    if (has_ear && rc < 0 && !err->not_found)
        use_add_trouble(&timelines.places, "EAR", err);
    *err = (struct error){0};
    *doc = *timelines.doc;
    timelines.doc = doc;
    if (!has_ear && !timelines.jobs.count && !timelines.own_ids.count && !request->scope &&
        !is_loaded)
        *VECTOR_PUSH(doc->arena, timelines.missing) =
            "for EAR's profiles, eacct is not on PATH: try 'module load ear'";
    return timelines_show(&timelines, err);
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    const struct args *args = &request->args;
    text_list paths = args_all(args, "csv");
    bool has_metrics = false, follows = args_switch(args, "follow");
    struct stat status;

    if (timelines_are_named(request) || (follows && !paths.count && args_given(args, "jobid")))
        return build_from_samples(request, doc, err);
    if (paths.count == 1 && stat(paths.items[0], &status) == 0 && S_ISDIR(status.st_mode))
        return error_set(err, "'%s' is a folder, and has no recordings", paths.items[0]);
    if (follows)
        return error_usage(err, "--follow takes a job, or recordings after -c");
    if (paths.count || !args_given(args, "jobid"))
        return build_from_ear(request, doc, args_all(args, "jobid"), &has_metrics, err);
    return build_from_best(request, doc, err);
}

const struct command plot_command = {
    .name = "plot",
    .links = "eacctview",
    .topic = TOPIC_JOBS,
    .summary = "how a job runs or ran: its timelines, and what they show",
    .description =
        "Draws a job's use of GPUs, CPUs and memory over time, from the recorder or Prometheus, "
        "and "
        "says what the shape shows.\n"
        "Where EAR profiled the job, it says instead whether it was bound by memory or by compute, "
        "which GPUs sat idle and what it "
        "cost in energy, and draws it. It asks eacct, or reads CSV files of EAR 4 to 6: averages, "
        "loops or both. Several jobs are compared with the first.\n"
        "EAR records a job whose script has '#SBATCH --ear=on' and "
        "'#SBATCH --ear-policy=monitoring'; timelines also need 'export EARL_REPORT_LOOPS=1'.\n"
        "Under the name eacctview, muster is this command.",
    .params =
        (const struct param[]){
            {"jobid", PARAM_LIST, "JOB[.STEP]", .letter = 'j',
             .flags = PARAM_POSITIONAL | PARAM_REPEATED | PARAM_GREEDY,
             .help = "the jobs, arrays or tasks; for EAR, also their steps"},
            {"csv", PARAM_PATH, "FILE", .letter = 'c', .flags = PARAM_REPEATED | PARAM_GREEDY,
             .help = "read these recordings, their folder, or EAR's files"},
            {"follow", PARAM_SWITCH, .flags = PARAM_LOCAL,
             .help = "keep drawing until the job has ended"},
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
    .groups = PARAM_GROUPS(&history_params, &scheduler_params),
    .examples =
        EXAMPLES({"plot 4711 --follow", "one job, while it runs"},
                 {"plot -c run1", "what 'muster record --out run1' wrote"},
                 {"plot -j 4711.0 4712.0 --time-metrics DC_NODE_POWER_W", "two runs compared"},
                 {"plot -c apps.csv loops.csv --arch genoa -o job.html", "from saved files"},
                 {"plot --demo", "a made-up CPU job and GPU job"}),
    .is_view = true,
    .queue = QUEUE_IF_ANY,
    .build = build,
};
