/* A card for each job: what it asked for, what it used, and what to ask for next time. */
#include "base/text.h"
#include "commands/control/failure.h"
#include "commands/job/job_advice.h"
#include "commands/job/job_by_name.h"
#include "commands/job/job_card.h"
#include "commands/job/job_live.h"
#include "request/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { PREVIEW_STEPS = 20, MOST_EXPLAINED = 10 };

static const struct column job_columns[] = {
    {"id", COLUMN_TEXT, 0, "the job's id"},
    {"name", COLUMN_TEXT, COLUMN_LOOSE, "its name"},
    {"user", COLUMN_TEXT, 0, "its owner"},
    {"state", COLUMN_TEXT, 0, "its state, in Slurm's words"},
    {"elapsed_s", COLUMN_SECONDS, 0, "how long its last run, or its longest task, ran"},
    {"cpus", COLUMN_COUNT, 0,
     "CPUs held, or asked for if it never started; of an array, by a task"},
    {"gpus", COLUMN_COUNT, 0, "GPUs, likewise"},
    {"mem_bytes", COLUMN_BYTES, 0, "memory, likewise"},
    {"cpu_pct", COLUMN_PERCENT, 0, "CPU time, of allocated CPUs times elapsed time"},
    {"mem_pct", COLUMN_PERCENT, 0, "peak host memory, of that allocated"},
    {"gpu_pct", COLUMN_PERCENT, 0, "mean GPU utilisation"},
    {"gpu_mem_pct", COLUMN_PERCENT, 0, "peak GPU memory, of that allocated"},
    {"account", COLUMN_TEXT, COLUMN_DETAIL, "its account"},
    {"partition", COLUMN_TEXT, COLUMN_DETAIL, "its partition or pool"},
    {"cluster", COLUMN_TEXT, COLUMN_DETAIL, "its cluster"},
    {"gpu_type", COLUMN_TEXT, COLUMN_DETAIL, "the type of its first GPU"},
    {"node_list", COLUMN_TEXT, COLUMN_DETAIL, "its nodes"},
    {"exit_code", COLUMN_COUNT, COLUMN_DETAIL, "its exit code"},
    {"submit_time", COLUMN_TIME, COLUMN_DETAIL, "when it was submitted"},
    {"start_time", COLUMN_TIME, COLUMN_DETAIL, "when it started"},
    {"end_time", COLUMN_TIME, COLUMN_DETAIL, "when it ended"},
    {"wait_s", COLUMN_SECONDS, COLUMN_DETAIL, "from its submission to its start"},
    {"time_limit_s", COLUMN_SECONDS, COLUMN_DETAIL, "its time limit"},
    {"mem_used_bytes", COLUMN_BYTES, COLUMN_DETAIL, "its peak host memory"},
    {"mem_estimated", COLUMN_BOOLEAN, COLUMN_DETAIL, "whether that is an estimate from above"},
    {"gpu_mem_used_bytes", COLUMN_BYTES, COLUMN_DETAIL, "its peak GPU memory, over all its GPUs"},
    {"cpu_hours", COLUMN_NUMBER, COLUMN_DETAIL, "allocated CPUs times hours, over all its runs"},
    {"gpu_hours", COLUMN_NUMBER, COLUMN_DETAIL, "allocated GPUs times hours, over all its runs"},
    {"tasks", COLUMN_COUNT, COLUMN_DETAIL, "array tasks that the row stands for"},
    {"runs", COLUMN_COUNT, COLUMN_DETAIL, "its rows in the table 'runs'"},
};

static const struct column run_columns[] = {
    {"id", COLUMN_TEXT, 0, "the job or array task"},
    {"state", COLUMN_TEXT, 0, "how the run ended"},
    {"start_time", COLUMN_TIME, 0, "when it started"},
    {"wait_s", COLUMN_SECONDS, 0, "from its submission to its start"},
    {"elapsed_s", COLUMN_SECONDS, 0, "how long it ran"},
    {"node_list", COLUMN_TEXT, COLUMN_MINOR | COLUMN_OPTIONAL, "its nodes"},
    {"cpu_pct", COLUMN_PERCENT, COLUMN_MINOR | COLUMN_OPTIONAL, "CPU time, of that allocated"},
    {"mem_pct", COLUMN_PERCENT, COLUMN_MINOR | COLUMN_OPTIONAL,
     "peak host memory, of that allocated"},
    {"gpu_pct", COLUMN_PERCENT, COLUMN_MINOR | COLUMN_OPTIONAL, "mean GPU utilisation"},
};

static const struct column step_columns[] = {
    {"id", COLUMN_TEXT, 0, "the job"},
    {"step", COLUMN_TEXT, 0, "the step of its last run"},
    {"name", COLUMN_TEXT, COLUMN_LOOSE | COLUMN_OPTIONAL, "its name"},
    {"state", COLUMN_TEXT, 0, "its state"},
    {"exit_code", COLUMN_COUNT, COLUMN_OPTIONAL, "its exit code"},
    {"elapsed_s", COLUMN_SECONDS, 0, "how long it ran"},
    {"tasks", COLUMN_COUNT, COLUMN_OPTIONAL, "its tasks"},
    {"cpu_time_s", COLUMN_SECONDS, 0, "its CPU time"},
    {"mem_used_bytes", COLUMN_BYTES, 0, "its peak memory"},
};

static const struct column gpu_columns[] = {
    {"id", COLUMN_TEXT, 0, "the job"},
    {"node", COLUMN_TEXT, 0, "the GPU's node"},
    {"gpu", COLUMN_TEXT, 0, "its name on that node"},
    {"gpu_pct", COLUMN_PERCENT, 0, "its mean utilisation"},
    {"mem_used_bytes", COLUMN_BYTES, 0, "its peak memory"},
    {"mem_bytes", COLUMN_BYTES, 0, "its memory"},
};

static const struct column advice_columns[] = {
    {"id", COLUMN_TEXT, 0, "the job"},
    {"resource", COLUMN_TEXT, 0, "memory, cpus, gpus, gpu_memory or time"},
    {"option", COLUMN_TEXT, 0, "what to submit it with next time"},
    {"advice", COLUMN_TEXT, COLUMN_PROSE, "the reason"},
};

struct tables {
    struct table *jobs, *runs, *steps, *gpus, *advice, *failures;
};

static void put_job(struct table *jobs, const struct job_summary *job)
{
    struct run run = job_card_resources(&job->run);

    table_put_text(jobs, run.id);
    table_put_text(jobs, run.name);
    table_put_text(jobs, run.user);
    table_put_text(jobs, run.state);
    table_put_integer(jobs, run.elapsed_s);
    table_put_integer(jobs, run.cpus);
    table_put_integer(jobs, run.gpus);
    table_put_integer(jobs, run.mem_bytes);
    table_put_real(jobs, job->cpu_pct);
    table_put_real(jobs, job->mem_pct);
    table_put_real(jobs, job->gpu_pct);
    table_put_real(jobs, job->gpu_mem_pct);
    table_put_text(jobs, run.account);
    table_put_text(jobs, run.partition);
    table_put_text(jobs, run.cluster);
    table_put_text(jobs, run.gpu_type);
    table_put_text(jobs, run.node_list);
    table_put_integer(jobs, run.exit_code);
    table_put_integer(jobs, run.submit_time);
    table_put_integer(jobs, run.start_time);
    table_put_integer(jobs, run.end_time);
    table_put_integer(jobs, run_wait_s(&run));
    table_put_integer(jobs, run.time_limit_s);
    table_put_integer(jobs, run.mem_used_bytes);
    table_put_integer(jobs, run.mem_estimated == TRUTH_UNKNOWN ? UNKNOWN
                                                               : run.mem_estimated == TRUTH_YES);
    table_put_integer(jobs, run.gpu_mem_used_bytes);
    table_put_real(jobs, job->cpu_hours);
    table_put_real(jobs, job->gpu_hours);
    table_put_integer(jobs, run.tasks);
    table_put_integer(jobs, (int64_t)job->runs.count);
}

static void put_run(struct table *runs, const struct run *run)
{
    struct job_summary shares = job_summary_of(run);

    table_put_text(runs, run->id);
    table_put_text(runs, run->state);
    table_put_integer(runs, run->start_time);
    table_put_integer(runs, run_wait_s(run));
    table_put_integer(runs, run->elapsed_s);
    table_put_text(runs, run->node_list);
    table_put_real(runs, shares.cpu_pct);
    table_put_real(runs, shares.mem_pct);
    table_put_real(runs, shares.gpu_pct);
}

static void put_parts(const struct tables *tables, const struct run *run)
{
    VECTOR_EACH (step, run->steps) {
        table_put_text(tables->steps, run->id);
        table_put_text(tables->steps, step->step);
        table_put_text(tables->steps, step->name);
        table_put_text(tables->steps, step->state);
        table_put_integer(tables->steps, step->exit_code);
        table_put_integer(tables->steps, step->elapsed_s);
        table_put_integer(tables->steps, step->tasks);
        table_put_integer(tables->steps,
                          isnan(step->cpu_time_s) ? UNKNOWN : llround(step->cpu_time_s));
        table_put_integer(tables->steps, step->mem_used_bytes);
    }
    VECTOR_EACH (gpu, run->gpu_use) {
        table_put_text(tables->gpus, run->id);
        table_put_text(tables->gpus, gpu->node);
        table_put_text(tables->gpus, gpu->gpu);
        table_put_real(tables->gpus, gpu->util_pct);
        table_put_integer(tables->gpus, gpu->mem_used_bytes);
        table_put_integer(tables->gpus, gpu->mem_bytes);
    }
}

static void add_advice(struct document *doc, struct table *table, const struct run *run)
{
    advice_list list = job_advice(doc->arena, run);

    if (list.count)
        document_text(doc, "For next time:");
    VECTOR_EACH (advice, list) {
        document_bullet(doc, "%s", advice->text);
        table_put_text(table, run->id);
        table_put_text(table, advice->resource);
        table_put_text(table, advice->option);
        table_put_text(table, advice->text);
    }
    if (job_state_phase(run->state) == JOB_WAITING && !strpbrk(run->id, "[ "))
        document_text(doc, "'muster why %s' says what it waits for.", run->id);
}

static void add_job(struct request *request, struct document *doc, const struct tables *tables,
                    const struct job_summary *job, const struct queue_use *use)
{
    job_card_add(doc, job);
    job_live_describe(request, doc, job, use);
    if (table_rows(tables->jobs) < MOST_EXPLAINED)
        job_explain_failure(request, job, doc, tables->failures);
    add_advice(doc, tables->advice, &job->run);
    put_job(tables->jobs, job);
    VECTOR_EACH (run, job->runs)
        put_run(tables->runs, *run);
    if (job->is_array)
        return;
    put_parts(tables, &job->run);
    tables->runs->detail &= job->runs.count == 1;
    tables->steps->detail &= !job->run.steps.count;
    tables->gpus->detail &= job->run.gpu_use.count <= 1;
}

/* Several names may mean one job, as its .out and .err files do. */
static bool is_new(struct arena *arena, struct map *shown, const struct job_summary *job)
{
    const struct run *run = &job->run;

    return map_add(arena, shown,
                   arena_printf(arena, "%s %s %" PRId64 " %" PRId64 " %d",
                                run->cluster ? run->cluster : "", run->id, run->submit_time,
                                run->start_time, job->is_array));
}

static struct table *titled(struct table *table, const char *title)
{
    table->title = title;
    table->detail = true;
    table->preview_rows = PREVIEW_STEPS;
    return table;
}

static int report_missing(struct document *doc, const job_searches *searches, const char *where,
                          struct error *err)
{
    text_list missing = {0};
    const char *names;

    VECTOR_EACH (search, *searches) {
        if (!search->runs.count)
            *VECTOR_PUSH(doc->arena, missing) = search->name.id;
    }
    names = text_join(doc->arena, &missing, "', '");
    if (missing.count == searches->count)
        return error_missing(err, "no job '%s' in %s", names, where);
    if (missing.count) {
        document_note(doc, "There is no job '%s' in %s.", names, where);
        doc->failed = true;
    }
    return 0;
}

/* The ids of a batch mean something only on its CLUSTER, which may be NULL. */
static int turn_to(struct request *request, const char *cluster, bool is_only_job,
                   struct error *err)
{
    struct args *args = &request->args;

    if (!cluster || args_given(args, "cluster"))
        return 0;
    if (!is_only_job)
        return error_usage(
            err, "one of these jobs is on the cluster %s; ask for it alone, or give --cluster",
            cluster);
    return args_add(args, args_find(args, "cluster"), cluster, err);
}

/* A word that is no job's id may be its name. */
static int look_up(struct request *request, struct document *doc, job_searches *searches,
                   const char **where, struct error *err)
{
    job_searches meant = {0};
    bool has_names = false;

    if (job_lookup(request, doc, searches, where, err) < 0)
        return -1;
    VECTOR_EACH (search, *searches) {
        const char *cluster = NULL;
        text_list ids = {0};

        if (!search->runs.count && !known(search->name.number))
            ids = job_ids_named(request, search->name.typed, &cluster);
        if (turn_to(request, cluster, searches->count == 1, err) < 0)
            return -1;
        VECTOR_EACH (id, ids)
            VECTOR_PUSH(request->arena, meant)->name = job_name_read(request->arena, *id);
        if (!ids.count)
            *VECTOR_PUSH(request->arena, meant) = *search;
        has_names |= ids.count > 0;
    }
    *searches = meant;
    return has_names ? job_lookup(request, doc, searches, where, err) : 0;
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct arena *arena = request->arena;
    const struct tables tables = {titled(REPORT_TABLE(arena, "jobs", job_columns), NULL),
                                  titled(REPORT_TABLE(arena, "runs", run_columns), "Runs"),
                                  titled(REPORT_TABLE(arena, "steps", step_columns), "Steps"),
                                  titled(REPORT_TABLE(arena, "gpus", gpu_columns), "GPUs"),
                                  titled(REPORT_TABLE(arena, "advice", advice_columns), NULL),
                                  failures_table(arena)};
    text_list ids = args_all(&request->args, "id");
    job_searches searches = {0};
    struct map shown = {0};
    struct queue_use use;
    const char *where, *cluster = NULL;

    job_adopt_chosen_cluster(request);
    if (!ids.count)
        ids = job_ids_named(request, NULL, &cluster);
    if (turn_to(request, cluster, true, err) < 0)
        return -1;
    if (!ids.count)
        return error_missing(err, "you have no recent job; name one by its id");
    VECTOR_EACH (id, ids)
        VECTOR_PUSH(arena, searches)->name = job_name_read(arena, *id);
    doc->title = ids.count == 1 ? arena_printf(arena, "Job %s", searches.items[0].name.id) : "Jobs";
    if (look_up(request, doc, &searches, &where, err) < 0 ||
        report_missing(doc, &searches, where, err) < 0 ||
        job_live_read(request, doc, &searches, &use, err) < 0)
        return -1;
    tables.jobs->detail = !args_given(&request->args, "columns");
    document_add_table(doc, tables.jobs);
    VECTOR_EACH (search, searches) {
        job_summaries jobs = job_summarise(arena, search);

        VECTOR_EACH (job, jobs) {
            if (is_new(arena, &shown, job))
                add_job(request, doc, &tables, job, &use);
        }
    }
    document_add_table(doc, tables.runs);
    document_add_table(doc, tables.steps);
    job_live_widen_gpus(tables.gpus, &use);
    document_add_table(doc, tables.gpus);
    document_add_table(doc, tables.advice);
    document_add_table(doc, tables.failures);
    return 0;
}

const struct command job_command = {
    .name = "job",
    .topic = TOPIC_HISTORY,
    .summary = "what a job asked for and used, with advice",
    .description =
        "Gives a card for each job, running or finished: what it asked for, what it "
        "used, its wait, its steps and runs, and what to ask for next time. The id of "
        "an array gives a summary of its tasks. It looks in the history first, and asks "
        "the scheduler about jobs that have not ended there.\n"
        "For a running job it gives the use so far and now, from the recorder, Prometheus "
        "or the scheduler, with the age of the reading.",
    .params =
        (const struct param[]){
            {"id", PARAM_LIST, "ID", .flags = PARAM_POSITIONAL | PARAM_REPEATED,
             .help = "123, 117_5, a whole array, a job's name, or a log file's such as "
                     "slurm-123.out; else your latest"},
            {"cluster", PARAM_LIST, "NAME", .letter = 'M', .help = "only these clusters"},
            {"probe", PARAM_SWITCH, .flags = PARAM_LOCAL,
             .help = "read the GPUs for a few seconds, inside your own running job"},
            {0},
        },
    .groups = PARAM_GROUPS(&history_params, &scheduler_params),
    .examples = EXAMPLES({"job 900001", "how it went"},
                         {"job slurm-900001.out", "the job that wrote this log"},
                         {"job 900001 900002 --table advice", "only what to change"}),
    .is_view = true,
    .queue = QUEUE_IF_ANY,
    .build = build,
};
