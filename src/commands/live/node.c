/* One node: its jobs now and before, how full it has been, and its outages. */
#include "base/clock.h"
#include "base/text.h"
#include "commands/live/job_table.h"
#include "commands/live/use_columns.h"
#include "model/site.h"
#include "request/report.h"

#include <math.h>
#include <sys/param.h>

enum { DEFAULT_DAYS = 14, MOST_POINTS = 200, MOST_RUNS = 1000, SHOWN_RUNS = 10 };

static const struct column outage_columns[] = {
    {"start_time", COLUMN_TIME, 0, "when it began"},
    {"end_time", COLUMN_TIME, 0, "when it ended, or was last seen"},
    {"kind", COLUMN_TEXT, 0, "down or reserved"},
    {"reason", COLUMN_TEXT, COLUMN_PROSE, "the cause, or the reservation's name"},
};

static const struct column run_columns[] = {
    {"id", COLUMN_TEXT, 0, "the job"},
    {"user", COLUMN_TEXT, 0, "its owner"},
    {"name", COLUMN_TEXT, COLUMN_LOOSE | COLUMN_MINOR, "its name"},
    {"state", COLUMN_TEXT, 0, "how it ended"},
    {"start_time", COLUMN_TIME, 0, "when it started"},
    {"elapsed_s", COLUMN_SECONDS, 0, "how long it ran"},
    {"gpus", COLUMN_COUNT, COLUMN_OPTIONAL, "its GPUs, on all its nodes"},
    {"gpu_pct", COLUMN_PERCENT, COLUMN_OPTIONAL | COLUMN_MINOR, "their mean utilisation"},
};

static const struct column timeline_columns[] = {
    {"time", COLUMN_TIME, 0, "the start of the interval"},
    {"gpus", COLUMN_NUMBER, 0, "mean GPUs held; a job on several nodes counts evenly on each"},
    {"cpus", COLUMN_NUMBER, 0, "mean CPUs held"},
};

/* NULL, with a note, if the scheduler cannot tell of it. */
static const struct node *add_present(struct request *request, struct document *doc,
                                      const char *name)
{
    struct arena *arena = request->arena;
    const struct snapshot *snapshot;
    const struct node *node;
    struct error problem;
    struct queue_use use;
    struct table *table;
    job_list jobs = {0};

    if (request_snapshot(request, doc, SNAPSHOT_LIVE, SNAPSHOT_NODES, &snapshot, &problem) < 0 ||
        !(node = snapshot_node(snapshot, name)))
        return NULL;
    document_text(doc, "The state of %s is %s, with %s of %s and %s of %s held.%s%s", name,
                  node->state ? node->state : "unknown", count_format(arena, node->gpus_held),
                  count_of(arena, node->gpus, "GPU"), count_format(arena, node->cpus_held),
                  count_of(arena, node->cpus, "CPU"), node->reason ? " The reason given: " : "",
                  node->reason ? node->reason : "");
    VECTOR_EACH (job, node->jobs)
        *VECTOR_PUSH(arena, jobs) = *job;
    table = job_table_add(doc, "jobs", &jobs, snapshot->time);
    table->title = "Jobs on it now";
    table->when_empty = "No job that you can see runs on it.";
    use = request_queue_use(request, doc, snapshot, &jobs, USE_NOW);
    use_columns_add_to_jobs(table, &use);
    return node;
}

static void add_chart(struct document *doc, const struct table *timeline, const char *column,
                      const char *unit, int64_t capacity)
{
    struct chart *chart =
        document_chart(doc, column, arena_printf(doc->arena, "%s held", unit), CHART_LINE);
    struct series *held = chart_add_series(chart, "held");

    chart->x.scale = AXIS_TIME;
    chart->y = (struct axis){.label = unit, .from_zero = true};
    for (size_t row = 0; row < table_rows(timeline); row++)
        chart_add_point(chart, held, (double)table_integer(timeline, row, "time"),
                        table_real(timeline, row, column));
    if (capacity > 0) {
        struct series *line = chart_add_series(chart, "all");

        line->guide = true;
        chart_add_point(chart, line, NAN, (double)capacity);
    }
}

/* An interval of which the history knows nothing has no figure. */
static int add_timeline(struct document *doc, struct history *history, const struct node *node,
                        struct error *err)
{
    struct table *timeline = DOCUMENT_TABLE(doc, "timeline", timeline_columns), *sums;
    struct window extent = coverage_extent(history->coverage);
    int64_t step_s = ((extent.until - extent.since) / MOST_POINTS / HOUR_S + 1) * HOUR_S;

    timeline->detail = true;
    if (!known(extent.since))
        return 0;
    if (history_table(history, "commands/live/node_timeline.sql",
                      BINDINGS(BIND_INTEGER("since", extent.since),
                               BIND_INTEGER("until", extent.until), BIND_INTEGER("step", step_s)),
                      &sums, err) < 0)
        return -1;
    for (size_t row = 0; row < table_rows(sums); row++) {
        int64_t since = table_integer(sums, row, "since");
        double covered_s = (double)windows_seconds(&history->coverage->spans,
                                                   (struct window){since, since + step_s});

        table_put_integer(timeline, since);
        table_put_real(timeline, covered_s > 0 ? table_real(sums, row, "gpu_s") / covered_s : NAN);
        table_put_real(timeline, covered_s > 0 ? table_real(sums, row, "cpu_s") / covered_s : NAN);
    }
    if (table_sum(timeline, "gpus") > 0 || (node && node->gpus > 0))
        add_chart(doc, timeline, "gpus", "GPUs", node ? node->gpus : UNKNOWN);
    add_chart(doc, timeline, "cpus", "CPUs", node ? node->cpus : UNKNOWN);
    return 0;
}

static int add_outages(struct document *doc, struct history *history, const char *name,
                       struct error *err)
{
    struct table *table = DOCUMENT_TABLE(doc, "outages", outage_columns);
    const small_table *outages;

    if (history_small_table(history, STORE_OUTAGES, &outages, err) < 0)
        return -1;
    table->title = "Outages";
    table->when_empty = outages->count ? "No outage of it is recorded in this window."
                                       : "The history has no record of outages.";
    VECTOR_EACH (row, *outages) {
        const struct outage *outage = *row;

        if (!text_equal(outage->node, name) || outage->end_time < history->window.since ||
            outage->start_time >= known_or(history->window.until, INT64_MAX) ||
            (history->filter.cluster && !text_in_list(history->filter.cluster, outage->cluster)))
            continue;
        table_put_integer(table, outage->start_time);
        table_put_integer(table, outage->end_time);
        table_put_text(table, outage->kind);
        table_put_text(table, outage->reason);
    }
    return 0;
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    const char *name = args_text(&request->args, "name");
    struct table *runs = REPORT_TABLE(request->arena, "runs", run_columns);
    const struct node *node;
    struct history *history;

    doc->title = arena_printf(request->arena, "Node %s", name);
    if (report_open(request, doc, DEFAULT_DAYS, &history, err) < 0 ||
        history_fill(history, "commands/live/node_runs.sql",
                     BINDINGS(BIND_TEXT("node", name), BIND_INTEGER("most", MOST_RUNS)), runs,
                     err) < 0)
        return -1;
    node = args_given(&request->args, "db") && !request->snapshot ? NULL
                                                                  : add_present(request, doc, name);
    if (!node && !table_rows(runs))
        return error_missing(err,
                             "no node '%s' is in the cluster, or had a job in this window; 'muster "
                             "nodes' lists them",
                             name);
    if (add_timeline(doc, history, node, err) < 0 || add_outages(doc, history, name, err) < 0)
        return -1;
    runs->title = "Its latest jobs";
    runs->when_empty = "No job ran on it in this window.";
    runs->preview_rows = SHOWN_RUNS;
    document_add_table(doc, runs);
    return 0;
}

const struct command node_command = {
    .name = "node",
    .topic = TOPIC_HISTORY,
    .summary = "one node's jobs, load and outages",
    .description =
        "Shows a node's state and its jobs now. From the history, the last 14 days unless you name "
        "another window, it adds how full it was, its outages and its latest 1,000 jobs.",
    .params =
        (const struct param[]){{"name", PARAM_TEXT, "NODE",
                                .flags = PARAM_POSITIONAL | PARAM_REQUIRED, .help = "the node"},
                               {0}},
    .groups = PARAM_GROUPS(&window_params, &filter_params, &history_params, &live_params),
    .examples = EXAMPLES({"node a100-03", "what runs there, and what has"}),
    .is_view = true,
    .queue = QUEUE_IF_ANY,
    .build = build,
};
