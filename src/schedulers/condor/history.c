/* One ad covers all runs of a job: it starts with the first, and its elapsed time is their sum. */
#include "schedulers/condor/history.h"

#include "base/text.h"
#include "schedulers/condor/classad_reader.h"
#include "schedulers/condor/history_sources.h"
#include "schedulers/condor/job_status.h"
#include "schedulers/condor/submit.h"
#include "schedulers/csv_runs.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { UNIVERSE_SCHEDULER = 7 };
enum { SAMPLE_BYTES = 256 * 1024 };

#define HOLDING_ATTRIBUTES                                                                       \
    "ClusterId,ProcId,GlobalJobId,Owner,User,AcctGroup,JobBatchName,Cmd,JobUniverse,"            \
    "InteractiveJob,JobStatus,QDate,JobStartDate,JobCurrentStartDate,RemoteWallClockTime,"       \
    "NumJobStarts,AllowedJobDuration,AllowedExecuteDuration,MusterLimit,RequestCpus,"            \
    "RequestMemory,RequestGPUs,CpusProvisioned,MemoryProvisioned,GPUsProvisioned,GPUsMinMemory," \
    "RequireGPUs,MaxHosts,MachineAttrGPUs_DeviceName0,MachineAttrCUDADeviceName0,"

/* A running job's use so far is not that of the whole job, so it is not asked for. */
static const char running_attributes[] = HOLDING_ATTRIBUTES "RemoteHost,ServerTime";
static const char attributes[] = HOLDING_ATTRIBUTES
    "LastRemoteHost,ExitBySignal,ExitCode,ExitSignal,HoldReasonCode,LastHoldReasonCode,HoldReason,"
    "LastHoldReason,RemoveReason,CompletionDate,EnteredCurrentStatus,RemoteUserCpu,RemoteSysCpu,"
    "CumulativeRemoteUserCpu,CumulativeRemoteSysCpu,MemoryUsage,ResidentSetSize,"
    "ResidentSetSize_RAW,GPUsAverageUsage,GPUsMemoryUsage";

static int64_t amount(const struct classad *ad, const char *name)
{
    int64_t value = classad_integer(ad, name);

    return value >= 0 ? value : UNKNOWN;
}

static const char *either_text(const struct classad *ad, const char *first, const char *second)
{
    return classad_text(ad, first) ? classad_text(ad, first) : classad_text(ad, second);
}

static int read_identity(struct arena *arena, const struct classad *ad, struct run *run,
                         struct error *err)
{
    const char *user = either_text(ad, "Owner", "User"), *program = classad_text(ad, "Cmd");

    run->job_number = amount(ad, "ClusterId");
    if (!known(run->job_number))
        return error_set(err, "the ad has no ClusterId");
    run->scheduler = "condor";
    run->id = arena_printf(arena, "%" PRId64 ".%" PRId64, run->job_number,
                           known_or(amount(ad, "ProcId"), 0));
    run->source_id = classad_text(ad, "GlobalJobId");
    run->user = user ? arena_strndup(arena, user, strcspn(user, "@")) : NULL;
    run->account = classad_text(ad, "AcctGroup");
    run->name = classad_text(ad, "JobBatchName");
    if (!run->name && program)
        run->name = strrchr(program, '/') ? strrchr(program, '/') + 1 : program;
    run->application = classad_is_true(ad, "InteractiveJob") ? "shell" : NULL;
    run->kind = run->application ? "interactive" : "batch";
    run->constraints = classad_expression(ad, "RequireGPUs");
    return 0;
}

/* A job that passes a limit is held, and stays so until it is removed. */
static const char *removed_state(const struct classad *ad)
{
    int64_t hold = known_or(amount(ad, "HoldReasonCode"), amount(ad, "LastHoldReasonCode"));

    return condor_removal_state(
        condor_hold_state(hold, either_text(ad, "HoldReason", "LastHoldReason")),
        classad_text(ad, "RemoveReason"));
}

static void read_outcome(const struct classad *ad, int64_t status, struct run *run)
{
    static const char *const words[] = {
        [STATUS_IDLE] = "PENDING",        [STATUS_RUNNING] = "RUNNING",
        [STATUS_HELD] = "PENDING",        [STATUS_SENDING_OUTPUT] = "RUNNING",
        [STATUS_SUSPENDED] = "SUSPENDED",
    };
    bool signalled = classad_is_true(ad, "ExitBySignal");

    if (status == STATUS_COMPLETED) {
        run->exit_code = signalled ? 0 : amount(ad, "ExitCode");
        run->exit_signal = signalled               ? amount(ad, "ExitSignal")
                           : known(run->exit_code) ? 0
                                                   : UNKNOWN;
        run->state = signalled || run->exit_code > 0 ? "FAILED" : "COMPLETED";
    } else if (status == STATUS_REMOVED) {
        run->state = removed_state(ad);
    } else if (status > 0 && status < (int64_t)ARRAY_LEN(words)) {
        run->state = words[status];
    }
    if (known(amount(ad, "NumJobStarts")))
        run->preempted = amount(ad, "NumJobStarts") > 1 ? TRUTH_YES : TRUTH_NO;
}

static void read_times(const struct classad *ad, int64_t status, struct run *run)
{
    int64_t last_start = classad_time(ad, "JobCurrentStartDate");

    run->submit_time = classad_time(ad, "QDate");
    run->start_time = known_or(classad_time(ad, "JobStartDate"), last_start);
    run->elapsed_s = amount(ad, "RemoteWallClockTime");
    run->time_limit_s =
        known_or(amount(ad, "AllowedJobDuration"), amount(ad, "AllowedExecuteDuration"));
    run->time_limit_s = known_or(run->time_limit_s, amount(ad, "MusterLimit"));
    run->end_time = classad_time(ad, "CompletionDate");
    if (status == STATUS_COMPLETED || status == STATUS_REMOVED)
        run->end_time = known_or(run->end_time, classad_time(ad, "EnteredCurrentStatus"));
    if (text_equal(run->state, "RUNNING") && known(last_start) &&
        classad_time(ad, "ServerTime") >= last_start) /* the run under way is not yet counted */
        run->elapsed_s =
            known_sum(known_or(run->elapsed_s, 0), classad_time(ad, "ServerTime") - last_start);
    if (!known(run->elapsed_s) && status == STATUS_COMPLETED && known(run->start_time) &&
        run->end_time >= run->start_time)
        run->elapsed_s = MAX(run->end_time - known_or(last_start, run->start_time), 0);
}

static void read_resources(struct arena *arena, const struct classad *ad, struct run *run)
{
    const char *host = either_text(ad, "RemoteHost", "LastRemoteHost");
    const char *type = either_text(ad, "MachineAttrGPUs_DeviceName0", "MachineAttrCUDADeviceName0");
    int64_t slots = MAX(amount(ad, "MaxHosts"), 1), gpus;
    gpu_set types = {0};

    run->req_cpus = known_product(amount(ad, "RequestCpus"), slots);
    run->req_mem_bytes = known_product(amount(ad, "RequestMemory"), known_product(slots, MIB));
    run->req_gpus =
        classad_get(ad, "RequestGPUs") && classad_get(ad, "RequestGPUs")->type != CLASSAD_UNDEFINED
            ? known_product(amount(ad, "RequestGPUs"), slots)
            : 0;
    run->req_gpu_mem_bytes = known_product(amount(ad, "GPUsMinMemory"), MIB);
    run->nodes = slots == 1 ? 1 : UNKNOWN;
    run->node_list = host && strrchr(host, '@') ? strrchr(host, '@') + 1 : host;
    run->cpus = known_or(known_product(amount(ad, "CpusProvisioned"), slots), run->req_cpus);
    run->mem_bytes =
        known_or(known_product(amount(ad, "MemoryProvisioned"), known_product(slots, MIB)),
                 run->req_mem_bytes);
    gpus = known_or(known_product(amount(ad, "GPUsProvisioned"), slots), run->req_gpus);
    gpu_set_add(arena, &types, type, known_or(gpus, 0));
    run_set_gpus(arena, run, gpus, types);
}

static double cpu_time_s(const struct classad *ad, const char *user, const char *system)
{
    return classad_number(ad, user) + fmax(classad_number(ad, system), 0);
}

/* HTCondor starts its counters at 0, so 0 is no measurement; except from the GPU monitor. */
static void read_use(const struct classad *ad, struct run *run)
{
    double cpu_s = cpu_time_s(ad, "CumulativeRemoteUserCpu", "CumulativeRemoteSysCpu");
    double gpus_busy = classad_number(ad, "GPUsAverageUsage");
    int64_t mem_bytes = known_product(amount(ad, "ResidentSetSize_RAW"), KIB);
    /* A parallel job's ad may have the figures of only one of its slots. */
    double cover_pct = amount(ad, "MaxHosts") > 1 ? 100 / (double)amount(ad, "MaxHosts") : NAN;

    if (run->preempted != TRUTH_YES) /* these cover only the last run */
        cpu_s = fmax(cpu_s, cpu_time_s(ad, "RemoteUserCpu", "RemoteSysCpu"));
    if (amount(ad, "MemoryUsage") > 0)
        mem_bytes = known_product(amount(ad, "MemoryUsage"), MIB);
    else if (mem_bytes <= 0)
        mem_bytes = known_product(amount(ad, "ResidentSetSize"), KIB);
    if (mem_bytes > 0) {
        run->mem_used_bytes = mem_bytes;
        run->mem_estimated = TRUTH_NO;
        run->mem_source = "condor";
        run->mem_cover_pct = cover_pct;
    }
    if (cpu_s > 0 || (cpu_s == 0 && mem_bytes > 0)) {
        run->cpu_time_s = cpu_s;
        run->cpu_source = "condor";
        run->cpu_cover_pct = cover_pct;
    }
    if (run->gpus <= 0)
        return;
    run->gpu_util_pct = gpus_busy >= 0 ? 100 * gpus_busy / (double)run->gpus : NAN;
    run->gpu_mem_used_bytes = known_product(amount(ad, "GPUsMemoryUsage"), MIB);
    if (!isnan(run->gpu_util_pct) || known(run->gpu_mem_used_bytes)) {
        run->gpu_source = "condor";
        run->gpu_cover_pct = cover_pct;
    }
}

static int read_ad(struct arena *arena, const struct classad *ad, struct run *run,
                   struct error *err)
{
    int64_t status = amount(ad, "JobStatus");

    run_init(run);
    if (read_identity(arena, ad, run, err) < 0)
        return -1;
    read_outcome(ad, status, run);
    read_times(ad, status, run);
    read_resources(arena, ad, run);
    if (!known(run->start_time) && run->elapsed_s <= 0 && status != STATUS_COMPLETED &&
        (known(run->submit_time) || amount(ad, "NumJobStarts") == 0))
        run_set_never_started(run);
    else
        read_use(ad, run);
    return 0;
}

static int take_ad(struct classad_reader *reader, struct arena *arena, const struct classad *ad,
                   struct run_sink *sink, struct error *err)
{
    int64_t line = (int64_t)classad_reader_line(reader);
    struct error cause;
    struct run run;

    if (amount(ad, "JobUniverse") == UNIVERSE_SCHEDULER) {
        sink->note(sink, "Jobs that only manage others, such as DAGMan, are left out.");
        return 0;
    }
    if (read_ad(arena, ad, &run, &cause) < 0)
        return sink->reject(sink, line, classad_reader_text(reader), cause.text, err);
    run.line = line;
    return sink->add(sink, &run, err);
}

static int read_ads(struct classad_reader *reader, struct run_sink *sink, struct error *err)
{
    struct arena *arena = arena_create();
    struct error cause;
    struct classad ad;
    int got, rc = 0;

    while (rc == 0 && (got = classad_next(reader, arena, &ad, &cause))) {
        rc = got > 0 ? take_ad(reader, arena, &ad, sink, err)
                     : sink->reject(sink, UNKNOWN, classad_reader_text(reader), cause.text, err);
        arena_reset(arena);
    }
    arena_destroy(arena);
    return rc;
}

/* Lets the ClassAd reader, which takes a stream, read an input. */
struct stream_source {
    struct input *input;
    struct error *err;
    bool failed;
    char last_byte;
};

static ssize_t read_stream(void *cookie, char *bytes, size_t size)
{
    struct stream_source *source = cookie;
    const char *text;
    size_t length;

    source->failed =
        source->failed || input_peek(source->input, 1, &text, &length, source->err) < 0;
    if (source->failed)
        return 0;
    length = MIN(length, size);
    memcpy(bytes, text, length);
    if (length)
        source->last_byte = text[length - 1];
    input_skip(source->input, length);
    return (ssize_t)length;
}

static bool has_attribute(const char *sample, const char *name)
{
    bool is_json = strchr("[{", sample[strspn(sample, " \t\r\n")]);

    for (const char *at = sample; (at = strcasestr(at, name)); at++) {
        const char *rest = at + strlen(name);

        if (is_json ? at > sample && at[-1] == '"' && *rest == '"'
                    : (at == sample || at[-1] == '\n') && rest[strspn(rest, " ")] == '=')
            return true;
    }
    return false;
}

/* Returns 1; or 0, with nothing taken from the input, if it holds no job ads; or -1. */
static int condor_history_read(struct input *input, const struct reading *reading,
                               struct run_sink *sink, struct error *err)
{
    struct error stream_error;
    struct stream_source source = {input, &stream_error};
    struct arena *arena;
    const char *sample;
    size_t length;
    FILE *stream;
    int rc;

    (void)reading;
    if (input_peek(input, SAMPLE_BYTES, &sample, &length, err) < 0)
        return -1;
    arena = arena_create();
    sample = arena_strndup(arena, sample, MIN(length, SAMPLE_BYTES));
    rc = has_attribute(sample, "ClusterId");
    if (!rc && has_attribute(sample, "Machine"))
        rc = error_set(err,
                       "it holds HTCondor's slots, not its jobs; live views read that with --from");
    stream =
        rc > 0 ? fopencookie(&source, "r", (cookie_io_functions_t){.read = read_stream}) : NULL;
    if (rc > 0 && !stream)
        rc = error_system(err, "cannot read it");
    if (stream && read_ads(classad_reader_open(arena, stream), sink, err) < 0)
        rc = -1;
    if (rc > 0 && isdigit((unsigned char)source.last_byte))
        sink->note(sink, OPEN_END_NOTE);
    if (source.failed)
        rc = error_set(err, "%s", stream_error.text);
    if (stream)
        fclose(stream);
    arena_destroy(arena);
    return rc;
}

static int ask(struct feed_session *session, const char *const *options, struct run_sink *sink,
               struct error *err)
{
    struct call *calls;
    size_t count;

    if (history_sources_ask(session, options, &calls, &count, err) < 0)
        return -1;
    for (const struct call *call = calls; call < calls + count; call++) {
        if (read_ads(classad_reader_of_text(session->runner->arena, call->process.out,
                                            call->process.out_length),
                     sink, err) < 0)
            return error_prefix(err, "condor_history");
    }
    return 0;
}

/* The jobs that began before UNTIL and still run, which no history has yet. */
static int read_running(struct feed_session *session, int64_t until, struct run_sink *sink,
                        struct error *err)
{
    struct arena *arena = session->runner->arena;
    const char *constraint =
        arena_printf(arena, "member(JobStatus, {%d, %d, %d}) && JobStartDate < %" PRId64,
                     STATUS_RUNNING, STATUS_SENDING_OUTPUT, STATUS_SUSPENDED, until);
    struct call *calls;
    size_t count;

    if (history_sources_ask_queues(
            session, WORDS("-json", "-attributes", running_attributes, "-constraint", constraint),
            &calls, &count, err) < 0)
        return -1;
    for (const struct call *call = calls; call < calls + count; call++) {
        if (call->process.failure)
            sink->note(sink,
                       "A schedd's queue could not be read, so its running jobs are missing.");
        else if (read_ads(
                     classad_reader_of_text(arena, call->process.out, call->process.out_length),
                     sink, err) < 0)
            return error_prefix(err, "condor_q");
    }
    return 0;
}

/* The history is in the order in which jobs left the queue, newest first. -since ends the scan. */
static int read_span(struct feed_session *session, int64_t since, int64_t until,
                     struct run_sink *sink, struct error *err)
{
    struct arena *arena = session->runner->arena;

    if (read_running(session, until, sink, err) < 0)
        return -1;
    return ask(
        session,
        WORDS("-json", "-attributes", attributes, "-since",
              arena_printf(arena, "EnteredCurrentStatus < %" PRId64, since - DAY_S), "-constraint",
              arena_printf(arena,
                           "EnteredCurrentStatus >= %" PRId64 " && EnteredCurrentStatus < %" PRId64,
                           since, until)),
        sink, err);
}

/* Each number is a cluster's, or a stored run's SCHEDD#CLUSTER.PROC#TIME. */
static int read_jobs(struct feed_session *session, const text_list *numbers, struct run_sink *sink,
                     struct error *err)
{
    struct arena *arena = session->runner->arena;
    text_list clusters = {0};
    int64_t cluster;

    VECTOR_EACH (number, *numbers) {
        const char *digits = strchr(*number, '#') ? strchr(*number, '#') + 1 : *number;

        if (digits_scan(&digits, &cluster) == 0)
            *VECTOR_PUSH(arena, clusters) = arena_printf(arena, "%" PRId64, cluster);
    }
    if (!clusters.count)
        return 0;
    return ask(
        session,
        WORDS("-json", "-attributes", attributes, "-constraint",
              arena_printf(arena, "member(ClusterId, {%s})", text_join(arena, &clusters, ","))),
        sink, err);
}

const struct feed condor_feed = {
    .scheduler = "condor",
    .source = "condor_history",
    .lacks = "It has no waiting jobs, and ended ones only as far back as the schedds' files reach.",
    .first_window_s = 7 * DAY_S,
    .longest_window_s = 31 * DAY_S,
    .open = history_sources_open,
    .read = read_span,
    .read_jobs = read_jobs,
    .read_file = condor_history_read,
    .use_source = "condor",
};
