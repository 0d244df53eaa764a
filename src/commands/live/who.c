/* Who holds the GPUs now, and who waits for them. */
#include "commands/live/who.h"

#include "base/clock.h"
#include "base/text.h"
#include "commands/live/filter_hints.h"
#include "commands/live/gpu_summary.h"
#include "commands/live/job_table.h"
#include "commands/live/use_columns.h"
#include "document/on_screen.h"
#include "model/holdings.h"
#include "request/filters.h"
#include "request/history_source.h"
#include "request/live_source.h"
#include "request/past_source.h"

#include <sys/param.h>

enum { MOST_REASONS = 5, MOST_JOBS_SHOWN = 20, ROWS_ON_SCREEN = 8, LEAST_JOBS_ON_SCREEN = 4 };

static const struct key {
    const char *option, *column;
    enum grouping grouping;
} keys[] = {
    {"user", "user", GROUP_USER},
    {"account", "account", GROUP_ACCOUNT},
    {"qos", "qos", GROUP_QOS},
    {"partition", "partition", GROUP_PARTITION},
    {"gpu-type", "gpu_type", GROUP_GPU_TYPE},
};

static const struct column holder_columns[] = {
    {"user", COLUMN_TEXT, 0, "what the jobs are grouped by"},
    {"gpus", COLUMN_COUNT, 0, "GPUs held now"},
    {"gpus_pending", COLUMN_COUNT, 0, "GPUs waited for, over all array tasks"},
    {"cpus", COLUMN_COUNT, 0, "CPUs held now"},
    {"nodes", COLUMN_COUNT, 0, "distinct nodes in use"},
    {"running", COLUMN_COUNT, 0, "jobs that hold resources"},
    {"pending", COLUMN_COUNT, 0, "waiting jobs, counting each array task"},
    {"gpu_types", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_PROSE, "the GPUs held, by type"},
    {"gpu_types_pending", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_PROSE | COLUMN_MINOR,
     "the GPUs waited for, by type; ? is any"},
    {"mig_slices", COLUMN_COUNT, COLUMN_OPTIONAL | COLUMN_MINOR,
     "how many of the GPUs held are MIG slices"},
    {"shards", COLUMN_COUNT, COLUMN_OPTIONAL, "shares of a GPU held, which gpus does not count"},
    {"cpu_slots", COLUMN_COUNT, COLUMN_OPTIONAL, "slots held that are not GPUs"},
};

static const struct column queue_columns[] = {
    {"running", COLUMN_COUNT, 0, "jobs that hold resources"},
    {"pending", COLUMN_COUNT, 0, "waiting jobs, counting each array task"},
    {"gpus", COLUMN_COUNT, 0, "GPUs held"},
    {"gpus_pending", COLUMN_COUNT, 0, "GPUs waited for, over all array tasks"},
};

static void add_holders(struct document *doc, const job_list *jobs, const struct filter *filter,
                        const char *by, const struct queue_use *use)
{
    struct table *table = DOCUMENT_TABLE(doc, "holders", holder_columns);
    const char *filters = filter_describe(doc->arena, filter);
    const struct key *key = keys;
    holding_list holdings;

    while (!text_equal(key->option, by))
        key++;
    holdings = holdings_by(doc->arena, jobs, key->grouping, filter);
    table->columns[0].name = key->column;
    table->when_empty = filters ? arena_printf(doc->arena, "No job runs or waits for %s.", filters)
                                : "No job runs or waits.";
    if (key->grouping == GROUP_GPU_TYPE) {
        table->columns[table_find_column(table, "gpu_types")].flags |= COLUMN_DETAIL;
        table->columns[table_find_column(table, "gpu_types_pending")].flags |= COLUMN_DETAIL;
        table->when_empty = "No job holds GPUs or waits for them.";
    }
    VECTOR_EACH (holding, holdings) {
        table_put_text(table, holding->key);
        table_put_integer(table, holding->gpus);
        table_put_integer(table, holding->gpus_pending);
        table_put_integer(table, holding->cpus);
        table_put_integer(table, holding->nodes);
        table_put_integer(table, holding->running);
        table_put_integer(table, holding->pending);
        table_put_text(table, gpu_set_describe(doc->arena, &holding->gpu_types));
        table_put_text(table, gpu_set_describe(doc->arena, &holding->gpu_types_pending));
        table_put_integer(table,
                          known(holding->gpus) ? gpu_set_mig_slices(&holding->gpu_types) : UNKNOWN);
        table_put_integer(table, holding->shards);
        table_put_integer(table, holding->cpu_slots);
    }
    use_columns_add_to_holders(table, &holdings, use);
}

/* People see the largest holders of GPUs, or all the jobs of someone they asked about. */
static void add_jobs(struct document *doc, const job_list *jobs, const struct filter *filter,
                     const struct snapshot *snapshot, const struct queue_use *use)
{
    struct table *table = job_table_add(doc, "jobs", jobs, snapshot->time);
    size_t holders = 0;

    use_columns_add_to_jobs(table, use);
    VECTOR_EACH (job, *jobs)
        holders += (*job)->phase == JOB_HOLDING && (*job)->gpus > 0;
    table->detail = !jobs->count;
    table->preview_rows =
        filter->user || !holders ? MOST_JOBS_SHOWN : MIN(holders, MOST_JOBS_SHOWN);
    table->more_rows =
        snapshot->scheduler ? "'muster jobs' lists them all" : "--table jobs lists them all";
}

static void add_queue(struct document *doc, const struct holding *all)
{
    struct table *table = DOCUMENT_TABLE(doc, "queue", queue_columns);

    table->detail = true;
    table_put_integer(table, all->running);
    table_put_integer(table, all->pending);
    table_put_integer(table, all->gpus);
    table_put_integer(table, all->gpus_pending);
}

#define HOLDERS_ON_SCREEN                                                                       \
    "gpus,gpu_now_pct,idle_gpus,measured_gpus?,gpus_pending,shards,cpu_slots,gpu_types?,cpus?," \
    "nodes?,running?,pending?,gpu_types_pending?,mig_slices?"

/* The largest holders, and their jobs if there is room; the lead stands for the table of types. */
static void fit_screen(struct document *doc, const struct filter *filter)
{
    table_list tables = document_tables(doc);
    struct table *holders = tables.items[0], *jobs = job_table_fit_screen(tables.items[1], filter);
    size_t left = ROWS_ON_SCREEN - MIN(table_rows(holders), ROWS_ON_SCREEN);

    table_on_screen(holders,
                    arena_printf(doc->arena, "%s," HOLDERS_ON_SCREEN, holders->columns[0].name))
        ->preview_rows = ROWS_ON_SCREEN;
    if (!filter->user) {
        jobs->detail |= left < LEAST_JOBS_ON_SCREEN;
        jobs->preview_rows = MIN(jobs->preview_rows, left);
    }
    VECTOR_EACH (table, tables) {
        if (doc->lead && text_equal((*table)->name, "gpu_types"))
            table_on_screen(*table, "gpu_type")->detail = true;
    }
}

static int read_snapshot(struct request *request, struct document *doc,
                         const struct snapshot **snapshot, struct error *err)
{
    int64_t moment = args_time(&request->args, "at", request->now);

    if (!known(moment))
        return request_snapshot(request, doc, SNAPSHOT_LIVE, SNAPSHOT_JOBS, snapshot, err);
    if (moment > request->now)
        return error_usage(err, "--at: %s has not come yet", time_format(doc->arena, moment));
    if (request_past_snapshot(request, doc, moment, snapshot, err) < 0)
        return -1;
    doc->title = "Who held the GPUs";
    document_text(doc, "At %s, by the history.", time_format(doc->arena, moment));
    return 0;
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    const struct snapshot *snapshot;
    const struct holding *all;
    struct queue_use use;
    struct filter filter;
    job_list jobs;

    doc->title = "Who holds the GPUs";
    if (request_filter(request, doc, &filter, err) < 0 ||
        read_snapshot(request, doc, &snapshot, err) < 0)
        return -1;
    filter_hints_add(doc, &filter, snapshot);
    jobs = filter_jobs(request->arena, &filter, snapshot);
    all = holdings_by(request->arena, &jobs, GROUP_ALL, &filter).items;
    use = request_queue_use(request, doc, snapshot, &jobs, USE_NOW);
    add_holders(doc, &jobs, &filter, args_text(&request->args, "by"), &use);
    add_jobs(doc, &jobs, &filter, snapshot, &use);
    if (snapshot->parts & SNAPSHOT_NODES) {
        struct filter hardware = {.partition = filter.partition, .gpu_type = filter.gpu_type};
        node_list nodes = filter_nodes(request->arena, &hardware, snapshot);

        gpu_summary_add(doc, &nodes, &hardware, MOST_REASONS);
        gpu_summary_lead(doc, &nodes, &hardware);
    } else {
        gpu_summary_note_mig(doc, gpu_set_mig_slices(&all->gpu_types));
    }
    use_summary_add(doc, &use);
    add_queue(doc, all);
    use_table_add(doc, snapshot, &use, request->caller);
    fit_screen(doc, &filter);
    return 0;
}

const struct command who_command = {
    .name = "who",
    .topic = TOPIC_NOW,
    .summary = "who holds the GPUs, and who waits for them",
    .description =
        "Shows the GPUs, CPUs and distinct nodes that each user holds and waits for, the jobs "
        "that hold them, and how many GPUs are free. It counts what is allocated, so an "
        "exclusive job holds every GPU of its nodes.\n"
        "With --at it rebuilds the holders and the queue of a past moment from the history, which "
        "records neither why jobs waited nor which nodes were in service.",
    .params =
        (const struct param[]){
            {"user", PARAM_LIST, "USER", .letter = 'u', .flags = PARAM_POSITIONAL | PARAM_REPEATED,
             .help = "only these users"},
            {"by", PARAM_CHOICE, .choices = "user,account,qos,partition,gpu-type",
             .fallback = "user", .help = "what to group the jobs by"},
            {"at", PARAM_TIME, "TIME", .help = "as it was at this moment, from the history"},
            {0},
        },
    .groups = PARAM_GROUPS(&filter_params, &live_params, &history_params),
    .examples = EXAMPLES({"who", "everyone"}, {"who heron", "one user and their jobs"},
                         {"who --by account --gpu-type a100", "which groups hold the A100s"},
                         {"who --at '3d ago'", "as it was then"},
                         {"who -o holders.csv", "for a spreadsheet"}),
    .is_view = true,
    .queue = QUEUE_ANSWERS,
    .build = build,
};
