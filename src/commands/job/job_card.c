#include "commands/job/job_card.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "measure/cover.h"
#include "model/job.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

enum { MOST_LISTED_TASKS = 30, JOULES_PER_KWH = 3600000 };

static bool never_started(const struct run *run)
{
    return !known(run->start_time) &&
           (run->elapsed_s == 0 || job_state_phase(run->state) == JOB_WAITING);
}

/* Some sources give a waiting job's request as its allocation; others give 0 there, which says
 * nothing. */
static int64_t asked_amount(int64_t requested, int64_t allocated)
{
    return known_or(requested, allocated > 0 ? allocated : UNKNOWN);
}

struct run job_card_resources(const struct run *run)
{
    struct whole_use use = whole_use_of(run);
    struct run shown = *run;

    shown.mem_used_bytes = use.mem_used_bytes;
    shown.gpu_mem_used_bytes = use.gpu_mem_used_bytes;
    if (never_started(run)) {
        shown.nodes = asked_amount(run->req_nodes, run->nodes);
        shown.cpus = asked_amount(run->req_cpus, run->cpus);
        shown.mem_bytes = asked_amount(run->req_mem_bytes, run->mem_bytes);
        shown.gpus = asked_amount(run->req_gpus, run->gpus);
        shown.gpu_type = run->gpu_type ? run->gpu_type : run->req_gpu_type;
    }
    return shown;
}

static void add_part(struct buffer *text, const char *before, const char *value)
{
    if (value) {
        buffer_separate(text, ", ");
        buffer_printf(text, "%s%s", before, value);
    }
}

static void add_identity(struct document *doc, const struct job_summary *job)
{
    const struct run *run = &job->run;
    struct buffer text = {0};

    add_part(&text, "user ", run->user);
    add_part(&text, "account ", run->account);
    add_part(&text, "partition ", run->partition);
    add_part(&text, "QoS ", run->qos);
    add_part(&text, "cluster ", run->cluster);
    add_part(&text, "on ", run->node_list);
    if (text.length) {
        text.data[0] =
            (char)(text.data[0] & ~' '); /* each of those words begins with an ASCII letter */
        document_text(doc, "%s.", buffer_finish(&text, doc->arena));
    }
}

static void add_timing(struct document *doc, const struct job_summary *job)
{
    const struct run *run = &job->run;
    struct arena *arena = doc->arena;
    struct buffer text = {0};

    if (!known(run->submit_time) && !known(run->start_time) && !known(run->end_time))
        return;
    if (known(run->submit_time))
        add_part(&text, "was submitted ", time_format(arena, run->submit_time));
    if (known(run_wait_s(run)))
        add_part(&text, "waited ", duration_format(arena, run_wait_s(run)));
    if (known(run->start_time))
        add_part(&text, "started ", time_format(arena, run->start_time));
    if (known(run->end_time))
        add_part(&text, never_started(run) ? "never started, and ended " : "ended ",
                 time_format(arena, run->end_time));
    document_text(doc, "%s %s.", job->runs.count > 1 && !job->is_array ? "Its last run" : "It",
                  buffer_finish(&text, arena));
}

static void add_line(struct buffer *lines, const char *resource, const char *asked,
                     const char *held, const char *used, double pct)
{
    buffer_printf(lines, "%-10s  %-12s  %-16s  %s", resource, asked, held, used);
    if (!isnan(pct))
        buffer_printf(lines, " (%.0f%%)", pct);
    buffer_add_char(lines, '\n');
}

static const char *gpus_text(struct arena *arena, int64_t gpus, const char *type)
{
    return type && gpus > 0 ? arena_printf(arena, "%" PRId64 " %s", gpus, utf8_clean(arena, type))
                            : count_format(arena, gpus);
}

static const char *peak_text(struct arena *arena, int64_t bytes, bool estimated)
{
    return known(bytes) ? arena_printf(arena, "%s%s at peak", estimated ? "about " : "",
                                       bytes_format(arena, bytes))
                        : "-";
}

static const char *busy_text(struct arena *arena, double count)
{
    return isnan(count) ? "-"
                        : arena_printf(arena, "%s busy on average", real_format(arena, count, 1));
}

static void add_resources(struct document *doc, const struct job_summary *job)
{
    struct arena *arena = doc->arena;
    struct job_summary shares = job_summary_of(&job->run);
    struct run asked = job_card_resources(&job->run), held = job->run;
    struct buffer lines = {0};

    if (never_started(&held)) {
        asked.req_cpus = asked.cpus;
        asked.req_mem_bytes = asked.mem_bytes;
        asked.req_gpus = asked.gpus;
        asked.req_gpu_type = asked.gpu_type;
        run_init(&held);
    }
    add_line(&lines, job->is_array ? "A task" : "", "Asked for", "Held",
             job->is_array ? "Used, at most" : "Used", NAN);
    add_line(&lines, "CPUs", count_format(arena, asked.req_cpus), count_format(arena, held.cpus),
             busy_text(arena, shares.cpu_pct / 100 * (double)held.cpus), shares.cpu_pct);
    add_line(&lines, "Memory", bytes_format(arena, asked.req_mem_bytes),
             bytes_format(arena, held.mem_bytes),
             peak_text(arena, whole_use_of(&held).mem_used_bytes, held.mem_estimated == TRUTH_YES),
             shares.mem_pct);
    if (held.gpus > 0 || asked.req_gpus > 0) {
        add_line(&lines, "GPUs", gpus_text(arena, asked.req_gpus, asked.req_gpu_type),
                 held.gpu_types.count ? utf8_clean(arena, gpu_set_label(arena, &held.gpu_types))
                                      : gpus_text(arena, held.gpus, held.gpu_type),
                 busy_text(arena, shares.gpu_pct / 100 * (double)held.gpus), shares.gpu_pct);
        add_line(&lines, "GPU memory",
                 bytes_format(arena, known_product(asked.req_gpu_mem_bytes, asked.gpus)),
                 bytes_format(arena, held.gpu_mem_bytes),
                 peak_text(arena, whole_use_of(&held).gpu_mem_used_bytes, false),
                 shares.gpu_mem_pct);
    }
    add_line(&lines, "Time", duration_format(arena, asked.time_limit_s), "",
             duration_format(arena, held.elapsed_s),
             asked.time_limit_s > 0 && known(held.elapsed_s)
                 ? 100 * (double)held.elapsed_s / (double)asked.time_limit_s
                 : NAN);
    if (held.energy_j > 0)
        add_line(
            &lines, "Energy", "", "",
            arena_printf(arena, "%s kWh", real_format(arena, held.energy_j / JOULES_PER_KWH, 2)),
            NAN);
    document_code(doc, buffer_finish(&lines, arena));
}

/* Says why figures that were recorded are not shown, or not judged. */
static void add_cover(struct document *doc, const struct run *run)
{
    struct arena *arena = doc->arena;
    double cover_pct = fmin(run->cpu_cover_pct, run->mem_cover_pct);
    int64_t nodes = cover_pct > 0 ? llround(cover_pct / 100 * (double)MAX(run->nodes, 0)) : 0;
    enum truth saw_gpus = run->gpu_source ? saw_every_gpu(run) : TRUTH_YES;
    bool by_step = source_measures_by_step(run->mem_source ? run->mem_source : run->cpu_source);

    if (cover_is_partial(cover_pct) && nodes > 0 && nodes < run->nodes &&
        (by_step || nodes == (int64_t)run->node_use.count))
        document_text(doc, "Its use is unknown: only %s of its %s %s measured.%s",
                      count_format(arena, nodes), count_of(arena, run->nodes, "node"),
                      nodes == 1 ? "was" : "were",
                      by_step ? " Accounting sees only what runs in a step." : "");
    else if (cover_is_partial(cover_pct))
        document_text(doc, "Its use%s is unknown: only a part of the job was measured.",
                      cover_is_partial(run->cpu_cover_pct) ? "" : " of memory");
    else if (run->gpu_cover_pct < 100)
        document_text(doc, "Not all of its GPU use was measured.");
    else if (saw_gpus == TRUTH_NO)
        document_text(doc, "Its GPU use is unknown: release %s records only one GPU of several.",
                      run->scheduler_release);
    else if (saw_gpus == TRUTH_UNKNOWN && run->gpu_mem_used_bytes <= 0)
        document_text(doc, "Its GPU use is unknown: older releases record only one GPU of several, "
                           "and this record names no release.");
}

static void add_tasks(struct document *doc, const struct job_summary *job)
{
    struct buffer states = {0}, failed = {0};
    int64_t failures = 0;

    VECTOR_EACH (count, job->states) {
        buffer_separate(&states, ", ");
        buffer_printf(&states, "%s %s", count_format(doc->arena, count->tasks),
                      count->state ? count->state : "unknown");
    }
    VECTOR_EACH (task, job->tasks) {
        if (job_state_phase((*task)->state) != JOB_ENDED ||
            text_in_list("COMPLETED,COMPLETING", (*task)->state) || !known((*task)->array_task) ||
            ++failures > MOST_LISTED_TASKS)
            continue;
        buffer_separate(&failed, ",");
        buffer_printf(&failed, "%" PRId64, (*task)->array_task);
    }
    document_text(
        doc, "%s: %s.%s", count_of(doc->arena, job->run.tasks, "task"),
        buffer_finish(&states, doc->arena),
        failures ? arena_printf(
                       doc->arena, " Not completed: %s %s%s", failures == 1 ? "task" : "tasks",
                       buffer_finish(&failed, doc->arena),
                       failures > MOST_LISTED_TASKS ? " and more; --table runs lists them." : ".")
                 : "");
}

static const char *ending(struct arena *arena, const struct run *run)
{
    if (run->exit_signal > 0)
        return arena_printf(arena, ", signal %" PRId64, run->exit_signal);
    return run->exit_code > 0 ? arena_printf(arena, ", exit code %" PRId64, run->exit_code) : "";
}

void job_card_add(struct document *doc, const struct job_summary *job)
{
    const struct run *run = &job->run;
    struct arena *arena = doc->arena;

    document_section(doc,
                     arena_printf(arena, "%s %s%s: %s%s", job->is_array ? "Array" : "Job", run->id,
                                  run->name ? arena_printf(arena, " (%s)", run->name) : "",
                                  run->state ? run->state : "state unknown", ending(arena, run)));
    add_identity(doc, job);
    add_timing(doc, job);
    if (job->is_array)
        add_tasks(doc, job);
    add_resources(doc, job);
    add_cover(doc, run);
    if (job->runs.count > 1 && job->cpu_hours > 0)
        document_text(doc, "Its %s took %s CPU hours%s in all.",
                      job->is_array ? "tasks" : count_of(arena, (int64_t)job->runs.count, "run"),
                      real_format(arena, job->cpu_hours, 1),
                      job->gpu_hours > 0 ? arena_printf(arena, " and %s GPU hours",
                                                        real_format(arena, job->gpu_hours, 1))
                                         : "");
}
