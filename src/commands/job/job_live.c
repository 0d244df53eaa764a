#include "commands/job/job_live.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/text.h"
#include "commands/job/job_probe.h"
#include "measure/samples_use.h"
#include "model/hostlist.h"

#include <math.h>
#include <sys/param.h>

static const struct column gpu_columns[] = {
    {"gpu_now_pct", COLUMN_PERCENT, 0, "its utilisation at the last reading"},
    {"state", COLUMN_TEXT, 0, "busy, idle, or quiet: without work, but not yet for long"},
    {"idle_s", COLUMN_SECONDS, COLUMN_OPTIONAL, "how long it has been idle"},
    {"age_s", COLUMN_SECONDS, 0, "the age of the last reading"},
    {"mem_now_bytes", COLUMN_BYTES, COLUMN_MINOR, "its memory in use then"},
    {"power_w", COLUMN_NUMBER, COLUMN_MINOR | COLUMN_OPTIONAL, "its power then"},
};

static bool goes_on(const struct run *run)
{
    return text_equal(run->state, "RUNNING") && !known(run->end_time) && known(run->start_time);
}

static void add_job(struct arena *arena, const struct run *run, const struct snapshot *queue,
                    struct snapshot *running)
{
    struct job *job = snapshot_add_job(arena, running);
    struct error ignored;

    job_set_state(job, run->state);
    job->id = run->id;
    job->source_id = run->source_id;
    job->user = run->user;
    job->account = run->account;
    job->nodes = run->nodes;
    job->start_time = run->start_time;
    job->gpus = run->gpus;
    job->gpu_types = run->gpu_types;
    if (!job->gpu_types.count)
        gpu_set_add(arena, &job->gpu_types, run->gpu_type, known_or(run->gpus, 0));
    hostlist_expand(arena, run->node_list, &job->node_names, &ignored);
    for (size_t i = 0; queue && i < queue->jobs.count && !job->use; i++) {
        if (text_equal(queue->jobs.items[i].id, run->id))
            job->use = queue->jobs.items[i].use;
    }
    running->scheduler = run->scheduler ? run->scheduler : running->scheduler;
    running->cluster = run->cluster;
}

/* Sums over some of its nodes would pass for the whole job's. */
static bool covers_hosts(const struct job_use *job)
{
    return job->readings.host_source && job->readings.host.nodes >= known_or(job->job->nodes, 1);
}

static void set_host_figures(struct run *run, const struct job_use *job)
{
    const struct live_host *host = &job->readings.host;

    if (!isnan(host->busy_cores) && known(run->elapsed_s)) {
        run->cpu_time_s = host->busy_cores * (double)run->elapsed_s;
        run->cpu_source = job->readings.host_source;
        run->cpu_cover_pct = 100;
    }
    if (host->mem_peak_bytes > 0) {
        run->mem_used_bytes = host->mem_peak_bytes;
        run->mem_estimated = TRUTH_NO;
        run->mem_source = job->readings.host_source;
        run->mem_cover_pct = 100;
    }
}

static void set_gpu_figures(struct arena *arena, struct run *run, const struct job_use *job)
{
    int64_t gpus = 0, peak_bytes = 0, size_bytes = 0;

    run->gpu_use.count = run->gpu_use.capacity = 0;
    VECTOR_EACH (gpu, job->readings.gpus) {
        gpus += gpu->count;
        peak_bytes = known_sum(peak_bytes, gpu->mem_peak_bytes);
        size_bytes = known_sum(size_bytes, gpu->mem_bytes);
        if (gpu->gpu)
            *VECTOR_PUSH(arena, run->gpu_use) = (struct gpu_use){
                gpu->node, gpu->gpu, gpu->mean_pct, gpu->mem_bytes, gpu->mem_peak_bytes};
    }
    run->gpu_source = job->readings.gpu_source;
    run->gpu_cover_pct = run->gpus > 0 ? 100 * (double)gpus / (double)run->gpus : NAN;
    run->gpu_util_pct = job->activity.mean_pct;
    if (gpus == run->gpus) {
        run->gpu_mem_used_bytes = peak_bytes;
        run->gpu_mem_bytes = known_or(size_bytes, run->gpu_mem_bytes);
    }
}

static const struct run *with_figures(struct arena *arena, const struct run *run,
                                      const struct job_use *job)
{
    struct run *copy = ARENA_NEW(arena, struct run);

    *copy = *run;
    if (covers_hosts(job))
        set_host_figures(copy, job);
    if (job->readings.gpu_source)
        set_gpu_figures(arena, copy, job);
    return copy;
}

/* People look at a job as soon as it has ended, before any ingest. A server is asked only about a
 * single run whose GPUs nothing else has measured. */
static void complete_ended_runs(struct request *request, struct document *doc,
                                job_searches *searches)
{
    struct use_places places = request_use_places(request);
    bool is_single = searches->count == 1 && searches->items->runs.count == 1;

    VECTOR_EACH (search, *searches) {
        VECTOR_EACH (item, search->runs) {
            struct run run = **item;
            struct job_samples samples;

            if (!run_has_ended(&run) || !known(run.start_time) ||
                text_equal(run.cpu_source, RECORDER_SOURCE) ||
                text_equal(run.gpu_source, RECORDER_SOURCE) ||
                !request_may_see_use(request, run.user, run.account))
                continue;
            places.is_offline = !is_single || run.gpus <= 0 || !isnan(run.gpu_util_pct);
            if (use_read_samples(&places, &run, &samples) &&
                run_take_samples(request->arena, &run, &samples) != TAKEN_NOTHING)
                *item = memcpy(ARENA_NEW(request->arena, struct run), &run, sizeof(run));
        }
    }
    request_note_troubles(request, doc, &places);
}

int job_live_read(struct request *request, struct document *doc, job_searches *searches,
                  struct queue_use *use, struct error *err)
{
    struct arena *arena = request->arena;
    struct snapshot running = {.time = request->now};
    bool from_file = args_given(&request->args, "db") && !request->demo_store;
    job_list jobs;

    VECTOR_EACH (search, *searches) {
        VECTOR_EACH (run, search->runs) {
            if (goes_on(*run) && !from_file)
                add_job(arena, *run, search->queue, &running);
        }
    }
    if (!from_file && !request->demo_store)
        complete_ended_runs(request, doc, searches);
    jobs = filter_jobs(arena, &(struct filter){0}, &running);
    *use = request_queue_use(request, doc, &running, &jobs, USE_SO_FAR);
    if (args_switch(&request->args, "probe") && job_probe(request, doc, use, err) < 0)
        return -1;
    VECTOR_EACH (search, *searches) {
        VECTOR_EACH (run, search->runs) {
            if (goes_on(*run) && queue_use_of(use, (*run)->id))
                *run = with_figures(arena, *run, queue_use_of(use, (*run)->id));
        }
    }
    return 0;
}

static int64_t age_s(const struct queue_use *use, int64_t read_time)
{
    return known(read_time) ? MAX(use->now - read_time, 0) : UNKNOWN;
}

static void add_origin(struct buffer *text, struct arena *arena, const struct queue_use *use,
                       const char *source, int64_t read_time)
{
    buffer_printf(text, " (%s, read %s ago).", source,
                  duration_format(arena, age_s(use, read_time)));
}

static void describe_gpus(struct document *doc, const struct job_use *job,
                          const struct queue_use *use)
{
    const struct activity *activity = &job->activity;
    int64_t held = job->job->gpus, read_time = INT64_MAX;
    struct arena *arena = doc->arena;
    struct buffer text = {0};

    VECTOR_EACH (gpu, job->readings.gpus)
        read_time = MIN(read_time, gpu->read_time);
    if (!isnan(activity->now_pct))
        buffer_printf(&text, "Now its %s at %.0f%%", held == 1 ? "GPU is" : "GPUs are",
                      activity->now_pct);
    else if (activity->measured_gpus)
        buffer_printf(&text, "Only %s of its %s %s measured now",
                      count_format(arena, activity->measured_gpus), count_of(arena, held, "GPU"),
                      activity->measured_gpus == 1 ? "is" : "are");
    else
        buffer_printf(&text, "What its %s now is not known", held == 1 ? "GPU does" : "GPUs do");
    add_origin(&text, arena, use, job->readings.gpu_source, read_time);
    if (activity->idle_gpus > 0)
        buffer_printf(
            &text, " %s %s been idle for %s, since %s.",
            held == 1 ? "It"
            : activity->idle_gpus == held
                ? "All of them"
                : arena_printf(arena, "%s of the %s", count_format(arena, activity->idle_gpus),
                               count_format(arena, held)),
            activity->idle_gpus == 1 ? "has" : "have", duration_format(arena, activity->idle_s),
            time_format(arena, activity->idle_since));
    document_text(doc, "%s", buffer_finish(&text, arena));
}

static void describe_host(struct document *doc, const struct job_use *job,
                          const struct queue_use *use)
{
    const struct live_host *host = &job->readings.host;
    struct arena *arena = doc->arena;
    struct buffer text = {0};

    if (!isnan(host->busy_cores_now))
        buffer_printf(&text, "%s CPUs", real_format(arena, host->busy_cores_now, 1));
    if (known(host->mem_now_bytes)) {
        buffer_separate(&text, " and ");
        buffer_printf(&text, "%s of memory", bytes_format(arena, host->mem_now_bytes));
    }
    if (!text.length) {
        document_text(doc, "The figures so far are from %s, read %s ago.",
                      job->readings.host_source,
                      duration_format(arena, age_s(use, host->read_time)));
        return;
    }
    if (!covers_hosts(job))
        buffer_printf(&text, " on %s of its %s", count_format(arena, host->nodes),
                      count_of(arena, job->job->nodes, "node"));
    add_origin(&text, arena, use, job->readings.host_source, host->read_time);
    document_text(doc, "%s %s",
                  age_s(use, host->read_time) > FRESH_FOR_S ? "It last used" : "Now it uses",
                  buffer_finish(&text, arena));
}

static void describe_tasks(struct document *doc, const struct job_summary *array,
                           const struct queue_use *use)
{
    text_list idle = {0};

    VECTOR_EACH (task, array->tasks) {
        const struct job_use *job = queue_use_of(use, (*task)->id);

        if (job && job->activity.idle_gpus > 0)
            *VECTOR_PUSH(doc->arena, idle) = job->job->id;
    }
    if (idle.count)
        document_text(doc, "%s, such as %s, %s idle GPUs; see 'muster waste --now'.",
                      count_of(doc->arena, (int64_t)idle.count, "running task"), idle.items[0],
                      idle.count == 1 ? "has" : "have");
}

void job_live_describe(const struct request *request, struct document *doc,
                       const struct job_summary *summary, const struct queue_use *use)
{
    const struct run *run = &summary->run;
    const struct job_use *job = goes_on(run) ? queue_use_of(use, run->id) : NULL;

    if (summary->is_array) {
        describe_tasks(doc, summary, use);
        return;
    }
    if (!job)
        return;
    if (job->readings.gpu_source)
        describe_gpus(doc, job, use);
    if (job->readings.host_source)
        describe_host(doc, job, use);
    if (run->gpus > 0 && !job->activity.measured_gpus && !args_switch(&request->args, "probe") &&
        job_can_be_probed(request, run))
        document_text(doc, "'muster job %s --probe' reads what its %s now.", run->id,
                      run->gpus == 1 ? "GPU does" : "GPUs do");
}

static void put_present(struct table *more, const struct table *gpus, size_t row,
                        const struct queue_use *use)
{
    const struct job_use *job = queue_use_of(use, table_text(gpus, row, "id"));

    for (size_t i = 0; job && i < job->readings.gpus.count; i++) {
        const struct live_gpu *gpu = &job->readings.gpus.items[i];

        if (text_equal(gpu->node, table_text(gpus, row, "node")) &&
            text_equal(gpu->gpu, table_text(gpus, row, "gpu"))) {
            table_put_real(more, gpu->now_pct);
            table_put_text(more, gpu_state_name(job->activity.verdicts[i].state));
            table_put_integer(more, job->activity.verdicts[i].idle_s);
            table_put_integer(more, age_s(use, gpu->read_time));
            table_put_integer(more, gpu->mem_now_bytes);
            table_put_real(more, gpu->power_w);
            return;
        }
    }
    for (size_t i = 0; i < ARRAY_LEN(gpu_columns); i++)
        table_put_unknown(more);
}

void job_live_widen_gpus(struct table *gpus, const struct queue_use *use)
{
    struct table *more = table_create(gpus->arena, "now", gpu_columns, ARRAY_LEN(gpu_columns));

    for (size_t row = 0; row < table_rows(gpus); row++)
        put_present(more, gpus, row, use);
    if (table_rows(more) && !isnan(table_sum(more, "age_s"))) {
        gpus->detail = false;
        gpus->columns[table_column(gpus, "mem_bytes")].flags |= COLUMN_MINOR;
    } else {
        for (size_t i = 0; i < more->column_count; i++)
            more->columns[i].flags |= COLUMN_DETAIL;
    }
    table_widen(gpus, more);
}
