/* A job that is not submitted yet, from and to options. */
#include "base/buffer.h"
#include "base/text.h"
#include "commands/why/inquiry.h"
#include "model/gpu_spelling.h"
#include "request/live_source.h"
#include "schedulers/submitter.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#define MOST_OF_ANYTHING ((int64_t)1000000)

static const char *const size_options[] = {
    "gpus", "cpus",         "nodes", "mem", "time",     "constraint", "gpu-mem",
    "raw",  "requirements", "rank",  "J",   "low-prio", "resume",     "ear"};

bool proposal_is_given(const struct args *args)
{
    for (size_t i = 0; i < ARRAY_LEN(size_options); i++) {
        if (args_given(args, size_options[i]))
            return true;
    }
    return false;
}

static int read_size(struct inquiry *inquiry, const char *gpu_type, struct job *job,
                     struct error *err)
{
    const struct args *args = &inquiry->request->args;
    int64_t gpus = known_or(args_integer(args, "gpus"), gpu_type || inquiry->floor_text);
    gpu_set types = {0};

    gpu_type = gpu_type ? gpu_type : inquiry->only_gpu_type;
    job->nodes = known_or(args_integer(args, "nodes"), 1);
    job->cpus = known_or(args_integer(args, "cpus"), job->nodes);
    if (job->nodes < 1 || job->cpus < 1 || MAX(MAX(job->nodes, job->cpus), gpus) > MOST_OF_ANYTHING)
        return error_usage(err, "--nodes and --cpus take 1 to %s, and --gpus 0 to that",
                           count_format(inquiry->arena, MOST_OF_ANYTHING));
    job->mem_bytes = known_product(args_integer(args, "mem"), job->nodes);
    job->time_limit_s = args_integer(args, "time");
    job->constraints = args_text(args, "constraint");
    gpu_set_add(inquiry->arena, &types,
                gpu_type ? gpu_local_type(inquiry->snapshot, gpu_type) : NULL, gpus);
    job_set_gpus(inquiry->arena, job, gpus, types);
    return 0;
}

/* As submit would pass them on. Their amounts are for each node. */
static void read_raw(struct inquiry *inquiry, struct job *job)
{
    const struct scheduler *scheduler = scheduler_named(inquiry->snapshot->scheduler);
    const struct args *args = &inquiry->request->args;
    struct job_request raw = JOB_REQUEST_NONE;
    text_list extras = {0};
    gpu_set types = {0};

    raw.gpus = UNKNOWN;
    raw.raw_options = args_all(args, "raw");
    if (scheduler && scheduler->submitter->read_raw)
        scheduler->submitter->read_raw(inquiry->arena, &raw, &extras);
    job->cpus = known_or(known_product(raw.cpus, job->nodes), job->cpus);
    job->mem_bytes = known_or(known_product(raw.mem_bytes, job->nodes), job->mem_bytes);
    job->time_limit_s = known_or(raw.time_limit_s, job->time_limit_s);
    job->partition = raw.partition ? raw.partition : job->partition;
    job->account = raw.account ? raw.account : job->account;
    job->qos = raw.qos ? raw.qos : job->qos;
    if (known(raw.gpus) && raw.gpus <= MOST_OF_ANYTHING) {
        gpu_set_add(inquiry->arena, &types, raw.gpu_type, raw.gpus * job->nodes);
        job_set_gpus(inquiry->arena, job, raw.gpus * job->nodes, types);
    }
    if (raw.raw_options.count || args_given(args, "requirements"))
        document_note(inquiry->doc,
                      "Of --raw and --requirements, only plain amounts, the partition, the account "
                      "and the QoS are judged, so the job may have fewer places than it seems.");
}

static int read_standing(struct inquiry *inquiry, struct job *job, struct error *err)
{
    struct caps *caps = inquiry->diagnoser->caps;

    if (job->user && inquiry->snapshot->policy.associations.count &&
        !caps_standings(caps, job->user).count)
        document_note(inquiry->doc,
                      "%s lists no account for %s, who may not be able to submit at all.",
                      inquiry->snapshot->scheduler, job->user);
    return caps_fill_standing(caps, job, err);
}

int proposal_read(struct inquiry *inquiry, const struct filter *choices, struct job *job,
                  struct error *err)
{
    const char *const singles[] = {choices->user, choices->account, choices->qos,
                                   choices->gpu_type};
    const struct partition *usual = policy_default_partition(&inquiry->snapshot->policy);

    for (size_t i = 0; i < ARRAY_LEN(singles); i++) {
        if (singles[i] && strchr(singles[i], ','))
            return error_usage(err, "a job has one user, account, QoS and GPU type, not '%s'",
                               singles[i]);
    }
    job_init(job);
    job_set_state(job, "PENDING");
    job->user = choices->user ? choices->user : request_live_caller(inquiry->request);
    job->account = choices->account;
    job->qos = choices->qos;
    job->partition = choices->partition || !usual ? choices->partition : usual->name;
    if (read_size(inquiry, choices->gpu_type, job, err) < 0)
        return -1;
    read_raw(inquiry, job);
    return read_standing(inquiry, job, err);
}

const char *proposal_describe(struct arena *arena, const struct job *job)
{
    const char *type = gpu_set_label(arena, &job->gpu_types);
    int64_t nodes = MAX(job->nodes, 1);
    text_list parts = {0};

    if (job->gpus > 0)
        *VECTOR_PUSH(arena, parts) =
            count_of(arena, job->gpus, type ? arena_printf(arena, "%s GPU", type) : "GPU");
    if (job->cpus > nodes || (job->cpus > 0 && job->gpus <= 0))
        *VECTOR_PUSH(arena, parts) = count_of(arena, job->cpus, "CPU");
    if (job->mem_bytes > 0)
        *VECTOR_PUSH(arena, parts) = bytes_format(arena, job->mem_bytes);
    if (nodes > 1)
        *VECTOR_PUSH(arena, parts) = count_of(arena, nodes, "node");
    if (job->time_limit_s > 0)
        *VECTOR_PUSH(arena, parts) = duration_format(arena, job->time_limit_s);
    return text_join(arena, &parts, ", ");
}

static void add_text(struct arena *arena, struct buffer *line, const char *option,
                     const char *value, const char *usual)
{
    if (value && !text_equal(value, usual))
        buffer_printf(line, " --%s %s", option, shell_quote(arena, value));
}

/* In the largest unit that keeps it whole. */
static void add_amount(struct buffer *line, const char *option, int64_t amount, int64_t large,
                       char large_name, int64_t small, char small_name)
{
    bool whole = amount % large == 0;

    if (amount > 0)
        buffer_printf(line, " --%s %" PRId64 "%c", option,
                      whole ? amount / large : (amount + small - 1) / small,
                      whole ? large_name : small_name);
}

const char *proposal_command(const struct inquiry *inquiry, const struct job *job)
{
    const struct policy *policy = &inquiry->snapshot->policy;
    const struct association *own = policy_default_association(policy, job->user);
    const struct partition *usual = policy_default_partition(policy);
    bool in_own = own && text_equal(own->account, job->account);
    struct arena *arena = inquiry->arena;
    struct buffer line = {0};

    if (job->nodes > 1 || job->constraints)
        return inquiry->queue_helper->submit ? inquiry->queue_helper->submit(arena, job) : NULL;
    buffer_add_text(&line, "muster submit");
    if (job->gpus > 0)
        buffer_printf(&line, " --gpus %" PRId64, job->gpus);
    add_text(arena, &line, "gpu-type", gpu_set_label(arena, &job->gpu_types), NULL);
    add_text(arena, &line, "gpu-mem",
             inquiry->floor_text ? args_text(&inquiry->request->args, "gpu-mem") : NULL, NULL);
    if (job->cpus > 1)
        buffer_printf(&line, " --cpus %" PRId64, job->cpus);
    add_amount(&line, "mem", job->mem_bytes, GIB, 'G', MIB, 'M');
    add_amount(&line, "time", job->time_limit_s, HOUR_S, 'h', MINUTE_S, 'm');

    add_text(arena, &line, "partition", job->partition, usual ? usual->name : NULL);
    add_text(arena, &line, "account", in_own ? NULL : job->account, NULL);
    add_text(arena, &line, "qos", job->qos, in_own ? policy_default_qos(own) : NULL);
    buffer_add_text(&line, " -- COMMAND");
    return buffer_finish(&line, arena);
}
