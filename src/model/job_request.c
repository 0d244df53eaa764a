#include "model/job_request.h"

#include "base/buffer.h"
#include "base/text.h"

static int64_t divide_up(int64_t amount, int64_t unit)
{
    return known(amount) ? amount / unit + (amount % unit != 0) : UNKNOWN;
}

int64_t job_request_mem_mib(const struct job_request *job)
{
    return divide_up(job->mem_bytes, MIB);
}

int64_t job_request_gpu_mem_mib(const struct job_request *job)
{
    return divide_up(job->gpu_mem_bytes, MIB);
}

int64_t job_request_gpu_mem_bytes(int64_t typed_bytes)
{
    return typed_bytes > 0 ? typed_bytes / KIB * (GPU_GB_BYTES / MIB) : UNKNOWN;
}

int64_t job_request_minutes(const struct job_request *job)
{
    return divide_up(job->time_limit_s, MINUTE_S);
}

int64_t job_request_warning_s(const struct job_request *job)
{
    const int64_t longest_s = 5 * MINUTE_S, share = divide_up(job->time_limit_s, 4);

    return known(share) && share < longest_s ? share : longest_s;
}

static const char *describe_gpus(struct arena *arena, const struct job_request *job)
{
    struct buffer text = {0};

    buffer_printf(&text, "%lld %s%sGPU%s", (long long)job->gpus, job->gpu_type ? job->gpu_type : "",
                  job->gpu_type ? " " : "", text_plural(job->gpus));
    if (known(job->gpu_mem_bytes))
        buffer_printf(&text, " of at least %g GB", (double)job->gpu_mem_bytes / GPU_GB_BYTES);
    return buffer_finish(&text, arena);
}

const char *job_request_describe(struct arena *arena, const struct job_request *job)
{
    text_list parts = {0};

    if (known(job->cpus))
        *VECTOR_PUSH(arena, parts) = count_of(arena, job->cpus, "core");
    if (known(job->mem_bytes))
        *VECTOR_PUSH(arena, parts) = bytes_format(arena, job->mem_bytes);
    if (known(job->gpus))
        *VECTOR_PUSH(arena, parts) = job->gpus ? describe_gpus(arena, job) : "no GPU";
    if (job->nodes > 1 && parts.count)
        parts.items[parts.count - 1] = arena_printf(
            arena, "%s on each of %lld nodes", parts.items[parts.count - 1], (long long)job->nodes);
    if (known(job->time_limit_s))
        *VECTOR_PUSH(arena, parts) = duration_format(arena, job->time_limit_s);
    if (job->resumes)
        *VECTOR_PUSH(arena, parts) =
            arena_printf(arena, "up to %s", count_of(arena, job->resumes, "resume"));
    if (job->partition)
        *VECTOR_PUSH(arena, parts) = arena_printf(arena, "partition %s", job->partition);
    if (job->account)
        *VECTOR_PUSH(arena, parts) = arena_printf(arena, "account %s", job->account);
    if (job->qos)
        *VECTOR_PUSH(arena, parts) = arena_printf(arena, "QoS %s", job->qos);
    return text_join(arena, &parts, ", ");
}
