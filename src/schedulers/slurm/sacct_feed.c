#include "base/text.h"
#include "schedulers/separators.h"
#include "schedulers/slurm/outages.h"
#include "schedulers/slurm/sacct.h"
#include "schedulers/slurm/sacct_view.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/slurm.h"

#include <inttypes.h>
#include <sys/param.h>

enum { JOBS_PER_CALL = 1000 };

/* Fields that every release since 20.11 has. -p ends the last in a delimiter too. */
static const char fields[] =
    "JobID,JobIDRaw,Cluster,User,Account,QOS,Partition,State,ExitCode,Submit,Eligible,Start,End,"
    "ElapsedRaw,TimelimitRaw,NodeList,NTasks,ReqTRES,AllocTRES,TotalCPU,MaxRSS,TRESUsageInTot,"
    "ConsumedEnergyRaw,Constraints,AdminComment,JobName";

#define SACCT(...)                                                                    \
    WORDS("sacct",                                                                    \
          session->only_user                                                          \
              ? arena_printf(session->runner->arena, "--user=%s", session->only_user) \
              : "-a",                                                                 \
          "-p", "-D", "--noconvert", "--delimiter=\x1f", __VA_ARGS__, "-o", fields)

static void open_session(struct feed_session *session)
{
    struct arena *arena = session->runner->arena;
    struct call call = slurm_call("config", WORDS("scontrol", "show", "config"), true);
    text_list tracked, types = {0};
    struct error ignored;

    if (runner_run(session->runner, &(struct call *){&call}, 1, &ignored) < 0)
        return;
    session->view = sacct_view(session->runner, call.process.out);
    if (call.process.failure)
        return;
    session->cluster = scontrol_setting(arena, call.process.out, "ClusterName");
    session->reading.release = scontrol_setting(arena, call.process.out, "SLURM_VERSION");
    tracked =
        text_split(arena, scontrol_setting(arena, call.process.out, "AccountingStorageTRES"), ',');
    session->reading.gpus_untracked = tracked.count > 0;
    VECTOR_EACH (resource, tracked) {
        session->reading.gpus_untracked &= !text_equal(*resource, "gres/gpu");
        if (text_starts(*resource, "gres/gpu:"))
            *VECTOR_PUSH(arena, types) = text_after(*resource, "gres/gpu:");
    }
    session->tracked_gpu_types = text_join(arena, &types, ",");
}

/* Free text may hold line breaks, and what follows one may pass for a row or a header. A record
 * ends only after as many fields as the header has, so every other break is hidden as a RECORD_END.
 */
static void join_broken_lines(char *text)
{
    size_t per_record = 0, seen = 0;

    for (; *text && *text != '\n'; text++)
        per_record += *text == FIELD_END;
    for (; per_record && *text; text++) {
        if (*text == FIELD_END)
            seen = (seen + 1) % per_record;
        else if (seen && (*text == '\n' || *text == '\r'))
            *text = *text == '\n' ? RECORD_END : ' ';
    }
}

struct name_restorer {
    struct run_relay base;
    struct arena *arena;
};

static int restore_name(struct run_sink *sink, const struct run *read, struct error *err)
{
    struct name_restorer *restorer = (struct name_restorer *)sink;
    char *name = arena_strdup(restorer->arena, read->name);
    struct run run = *read;

    for (char *at = name; at && (at = strchr(at, RECORD_END));)
        *at = '\n';
    run.name = name ? separators_restore(name) : NULL;
    return restorer->base.next->add(restorer->base.next, &run, err);
}

static int ask(struct feed_session *session, const char *const *argv, struct run_sink *sink,
               struct error *err)
{
    struct call call = slurm_call("sacct", argv, false);
    struct name_restorer restorer = {run_relay_to(sink, restore_name), session->runner->arena};
    struct reading reading = session->reading;

    if (runner_run(session->runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    if (slurm_complaint(session->runner->arena, &call.process))
        return error_set(err, "sacct failed: %s",
                         slurm_complaint(session->runner->arena, &call.process));
    join_broken_lines(call.process.out);
    if (reading.gpus_untracked)
        sink->note(sink, "AccountingStorageTRES does not list gres/gpu, so the GPUs of jobs are "
                         "not recorded.");
    reading.fields = fields;
    if (call.process.out_length &&
        sacct_read(input_of_text(session->runner->arena, "sacct", call.process.out,
                                 call.process.out_length),
                   &reading, &restorer.base.sink, err) < 0)
        return error_prefix(err, "sacct");
    return 0;
}

static int read_jobs(struct feed_session *session, const text_list *numbers, struct run_sink *sink,
                     struct error *err)
{
    for (size_t first = 0; first < numbers->count; first += JOBS_PER_CALL) {
        text_list some = {numbers->items + first, MIN(numbers->count - first, JOBS_PER_CALL)};

        if (ask(session, SACCT("-j", text_join(session->runner->arena, &some, ",")), sink, err) < 0)
            return -1;
    }
    return 0;
}

/* Notes the finished jobs that reach beyond a span. */
struct edge_watch {
    struct run_relay base;
    struct arena *arena;
    int64_t since, until;
    text_list numbers;
};

static int watch_edges(struct run_sink *sink, const struct run *run, struct error *err)
{
    struct edge_watch *watch = (struct edge_watch *)sink;

    if (run->steps.count && known(run->job_number) && known(run->start_time) &&
        known(run->end_time) && (run->start_time <= watch->since || run->end_time >= watch->until))
        *VECTOR_PUSH(watch->arena, watch->numbers) = arena_strdup(watch->arena, run->source_id);
    return watch->base.next->add(watch->base.next, run, err);
}

/* sacct leaves out the steps that lie outside the span, and with them their share of the job's
 * use. So jobs at its edges are asked for again, by number. */
static int read_span(struct feed_session *session, int64_t since, int64_t until,
                     struct run_sink *sink, struct error *err)
{
    struct arena *arena = session->runner->arena;
    struct edge_watch watch = {run_relay_to(sink, watch_edges), arena, since, until};

    if (ask(session,
            SACCT("-S", arena_printf(arena, "uts%" PRId64, since), "-E",
                  arena_printf(arena, "uts%" PRId64, until)),
            &watch.base.sink, err) < 0)
        return -1;
    return read_jobs(session, &watch.numbers, sink, err);
}

const struct feed slurm_feed = {
    .scheduler = "slurm",
    .source = "sacct",
    .read_file = sacct_read_json,
    .read_any_table = sacct_read,
    .layouts = "unity",
    .use_source = "sacct",
    .loses_killed_cpu_time = true,
    .measures_by_step = true,
    .sees_all_gpus_since = "24.05.1",
    .first_window_s = DAY_S,
    .longest_window_s = 7 * DAY_S,
    .too_wide = "Too wide of a date range",
    .open = open_session,
    .read = read_span,
    .read_jobs = read_jobs,
    .read_outages = slurm_read_outages,
    .has_account_tree = true,
};
