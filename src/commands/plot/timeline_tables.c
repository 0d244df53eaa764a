/* The figures and verdicts of jobs that have samples. */
#include "assess/evidence.h"
#include "assess/timeline_verdict.h"
#include "base/clock.h"
#include "base/text.h"
#include "commands/plot/plot.h"
#include "commands/plot/timelines.h"
#include "request/live_use.h"

#include <math.h>

enum { MOST_ROWS_SHOWN = 8, SOME = COLUMN_OPTIONAL | COLUMN_MINOR };

static const struct column job_columns[] = {
    {"job", COLUMN_TEXT, 0, "the job"},
    {"name", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_LOOSE, "the job's name"},
    {"nodes", COLUMN_COUNT, COLUMN_MINOR, "nodes that were measured"},
    {"seconds", COLUMN_NUMBER, COLUMN_DETAIL, "how long it was measured"},
    {"measured_s", COLUMN_SECONDS, 0, "the same, in whole seconds"},
    {"cpu_time_s", COLUMN_NUMBER, COLUMN_DETAIL, "CPU seconds"},
    {"busy_cores", COLUMN_NUMBER, 0, "cores in use, on average"},
    {"mem_used_bytes", COLUMN_BYTES, 0, "peak memory, summed over its nodes"},
    {"gpus", COLUMN_COUNT, COLUMN_OPTIONAL, "GPUs that were measured"},
    {"gpu_util_pct", COLUMN_PERCENT, COLUMN_OPTIONAL, "their mean use"},
    {"idle_gpus", COLUMN_COUNT, SOME, "GPUs that were busy less than 1% of the time"},
    {"gpu_energy_kwh", COLUMN_NUMBER, SOME | COLUMN_PRECISE, "of its GPUs alone"},
    {"read_bytes", COLUMN_BYTES, COLUMN_DETAIL, "from disks"},
    {"written_bytes", COLUMN_BYTES, COLUMN_DETAIL, "to disks"},
    {"last_sample", COLUMN_TIME, COLUMN_DETAIL, "when it was last measured"},
    {"source", COLUMN_TEXT, COLUMN_DETAIL, "what measured it"},
};

static const struct column gpu_columns[] = {
    {"job", COLUMN_TEXT, 0, "the job"},
    {"node", COLUMN_TEXT, 0, "the node that has the GPU"},
    {"gpu", COLUMN_COUNT, 0, "its number in the node, as the source saw it"},
    {"slice", COLUMN_TEXT, COLUMN_OPTIONAL, "its name, where that is more than a number"},
    {"util_pct", COLUMN_PERCENT, 0, "share of the time that it was busy"},
    {"mem_used_bytes", COLUMN_BYTES, 0, "its peak memory"},
    {"mem_bytes", COLUMN_BYTES, COLUMN_MINOR, "the memory that it has"},
    {"power_w", COLUMN_NUMBER, SOME, "its mean power"},
    {"temperature_c", COLUMN_NUMBER, COLUMN_DETAIL, "its highest temperature"},
    {"model", COLUMN_TEXT, SOME | COLUMN_LOOSE, "the driver's name for it"},
};

static int64_t whole(double amount)
{
    return amount < 0x1p62 ? llround(amount) : UNKNOWN;
}

static void add_job_row(struct table *table, const struct timed_job *job)
{
    double seconds = job->samples.last_time - job->samples.first_time, util_pct = 0, energy_j = 0;
    double busy_cores = 0;
    struct node_totals sum = {0};
    int64_t gpus = 0, idle_gpus = 0;

    VECTOR_EACH (node, job->samples.nodes) {
        busy_cores += node->totals.cpu_time_s / node->totals.measured_s;
        sum.cpu_time_s += node->totals.cpu_time_s;
        sum.mem_used_bytes = known_sum(sum.mem_used_bytes, node->totals.mem_used_bytes);
        sum.read_bytes += node->totals.read_bytes;
        sum.written_bytes += node->totals.written_bytes;
        VECTOR_EACH (gpu, node->gpus) {
            gpus++;
            util_pct += gpu_totals_util_pct(&gpu->totals);
            idle_gpus += gpu_totals_util_pct(&gpu->totals) < IDLE_GPU_PCT;
            energy_j += gpu->totals.energy_j;
        }
    }
    table_put_text(table, job->run->id);
    table_put_text(table, job->run->name);
    table_put_integer(table, (int64_t)job->samples.nodes.count);
    table_put_real(table, seconds);
    table_put_integer(table, whole(seconds));
    table_put_real(table, sum.cpu_time_s);
    table_put_real(table, busy_cores);
    table_put_integer(table, sum.mem_used_bytes);
    table_put_integer(table, gpus);
    table_put_real(table, gpus ? util_pct / (double)gpus : NAN);
    table_put_integer(table, gpus && !isnan(util_pct) ? idle_gpus : UNKNOWN);
    table_put_real(table, gpus ? energy_j / 3.6e6 : NAN);
    table_put_integer(table, whole(sum.read_bytes));
    table_put_integer(table, whole(sum.written_bytes));
    table_put_integer(table, whole(job->samples.last_time));
    table_put_text(table, job->samples.source);
}

static void add_gpu_row(struct table *table, const char *job, const char *node,
                        const struct gpu_series *gpu)
{
    double hottest_c = NAN, energy_j = 0, powered_s = 0;
    const char *rest = gpu->gpu;
    int64_t number = UNKNOWN;

    VECTOR_EACH (sample, gpu->samples) {
        hottest_c = fmax(hottest_c, sample->temperature_c);
        energy_j += isnan(sample->power_w) ? 0 : sample->power_w * sample->span_s;
        powered_s += isnan(sample->power_w) ? 0 : sample->span_s;
    }
    digits_scan(&rest, &number);
    table_put_text(table, job);
    table_put_text(table, node);
    table_put_integer(table, number);
    table_put_text(table, *rest ? gpu->gpu : NULL);
    table_put_real(table, gpu_totals_util_pct(&gpu->totals));
    table_put_integer(table, gpu->totals.mem_used_bytes);
    table_put_integer(table, gpu->mem_bytes);
    table_put_real(table, powered_s > 0 ? energy_j / powered_s : NAN);
    table_put_real(table, hottest_c);
    table_put_text(table, gpu->model);
}

static void add_verdicts(const struct timelines *timelines, const struct timed_job *job)
{
    struct document *doc = timelines->doc;
    text_list sentences = timeline_verdicts(doc->arena, job->run, &job->samples);
    double seconds = job->samples.last_time - job->samples.first_time;

    if (sentences.count && timelines->jobs.count > 1)
        document_bullet(doc, "%s: %s", job->run->id, text_join(doc->arena, &sentences, " "));
    for (size_t i = 0; timelines->jobs.count == 1 && i < sentences.count; i++)
        document_bullet(doc, "%s", sentences.items[i]);
    if ((int64_t)job->samples.nodes.count < job->run->nodes)
        document_note(doc, "Only %zu of the %lld nodes of %s %s measured.",
                      job->samples.nodes.count, (long long)job->run->nodes, job->run->id,
                      job->samples.nodes.count == 1 ? "was" : "were");
    if (seconds < 0.9 * (double)job->run->elapsed_s - (double)MINUTE_S)
        document_note(doc, "Job %s was measured only from %s to %s.", job->run->id,
                      time_format(doc->arena, whole(job->samples.first_time)),
                      time_format(doc->arena, whole(job->samples.last_time)));
}

int timelines_show(const struct timelines *timelines, struct error *err)
{
    struct document *doc = timelines->doc;
    const struct timed_job *first = timelines->jobs.items;
    struct table *jobs, *gpus;

    if (!timelines->jobs.count && timelines->places.troubles.count)
        return error_set(err, "nothing can be drawn. %s",
                         text_join(doc->arena, &timelines->places.troubles, " "));
    if (!timelines->jobs.count)
        return error_missing(err, "%s", text_join(doc->arena, &timelines->missing, "; "));
    doc->is_picture = true;
    doc->failed = timelines->missing.count;
    doc->title = timelines->jobs.count > 1
                     ? "How the jobs ran"
                     : arena_printf(doc->arena, "How job %s %s", first->run->id,
                                    run_has_ended(first->run) ? "ran" : "runs");
    document_fact(doc, "Source", first->samples.source);
    jobs = DOCUMENT_TABLE(doc, "jobs", job_columns);
    jobs->preview_rows = PLOT_MOST_DRAWN;
    VECTOR_EACH (job, timelines->jobs) {
        add_job_row(jobs, job);
        if (job - first < PLOT_MOST_DRAWN)
            add_verdicts(timelines, job);
    }
    gpus = DOCUMENT_TABLE(doc, "gpus", gpu_columns);
    VECTOR_EACH (job, timelines->jobs) {
        VECTOR_EACH (node, job->samples.nodes) {
            VECTOR_EACH (gpu, node->gpus)
                add_gpu_row(gpus, job->run->id, node->node, gpu);
        }
    }
    gpus->detail = !table_rows(gpus) || table_rows(gpus) > MOST_ROWS_SHOWN;
    timelines_add_charts(timelines);
    VECTOR_EACH (reason, timelines->missing)
        document_note(doc, "Not shown: %s.", *reason);
    request_note_troubles(timelines->request, doc, &timelines->places);
    return 0;
}
