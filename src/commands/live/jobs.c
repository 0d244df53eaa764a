/* The jobs in the queue, or in the history. */
#include "commands/job/job_history.h"
#include "commands/live/filter_hints.h"
#include "commands/live/gpu_summary.h"
#include "commands/live/job_table.h"
#include "commands/live/use_columns.h"
#include "model/holdings.h"
#include "request/report.h"

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct arena *arena = request->arena;
    const struct snapshot *snapshot;
    const struct holding *all;
    struct queue_use use;
    struct filter filter;
    const char *filters;
    job_list jobs;

    if (job_history_is_meant(request))
        return job_history_build(request, doc, err);
    doc->title = "Jobs";
    if (request_filter(request, doc, &filter, err) < 0 ||
        request_snapshot(request, doc, SNAPSHOT_LIVE, SNAPSHOT_JOBS, &snapshot, err) < 0)
        return -1;
    filter_hints_add(doc, &filter, snapshot);
    jobs = filter_jobs(arena, &filter, snapshot);
    filters = filter_describe(arena, &filter);
    job_table_add(doc, "jobs", &jobs, snapshot->time)->when_empty =
        filters ? arena_printf(arena, "The queue has no job for %s.", filters)
                : "The queue is empty.";
    use = request_queue_use(request, doc, snapshot, &jobs, USE_NOW);
    use_columns_add_to_jobs(doc->main_table, &use);
    all = holdings_by(arena, &jobs, GROUP_ALL, &filter).items;
    if ((all->running || all->pending) && !(known(all->gpus) && known(all->gpus_pending)))
        document_text(doc, "%s running; %s waiting.", count_format(arena, all->running),
                      count_format(arena, all->pending));
    else if (all->running || all->pending)
        document_text(doc, "%s running on %s; %s waiting for %s.",
                      count_format(arena, all->running), count_of(arena, all->gpus, "GPU"),
                      count_format(arena, all->pending), count_of(arena, all->gpus_pending, "GPU"));
    use_summary_add(doc, &use);
    job_table_fit_screen(document_tables(doc).items[0], &filter);
    gpu_summary_note_mig(doc, gpu_set_mig_slices(&all->gpu_types));
    return 0;
}

const struct command jobs_command = {
    .name = "jobs",
    .topic = TOPIC_NOW,
    .summary = "the jobs that run and wait, or that have run",
    .description =
        "Lists the queue: running jobs with what they hold, and waiting jobs with what they "
        "ask for and why they wait. The waiting tasks of an array share one row.\n"
        "With a window, --db or a finished state, it lists the history instead, latest first, with "
        "what each job used of its CPUs, memory and GPUs.",
    .groups = PARAM_GROUPS(&filter_params, &live_params, &window_params, &history_params),
    .examples = EXAMPLES(
        {"jobs --me", "your own"},
        {"jobs --me --days-back 7", "how efficient your last week's jobs were"},
        {"jobs --state pending --gpu-type a100", "who waits for an A100"},
        {"jobs --columns id,user,gpus,elapsed_s --sort -elapsed_s --limit 10", "the ten oldest"}),
    .is_view = true,
    .queue = QUEUE_ANSWERS,
    .build = build,
};
