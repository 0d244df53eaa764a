/* Machines describe their GPUs in an ad for each device ("nested") or in CUDA attributes ("flat").
 * require_gpus picks the right device of a mixed machine, but a flat machine turns such a job
 * away; so a look at the pool decides which condition to write. */
#include "base/buffer.h"
#include "base/text.h"
#include "schedulers/condor/submit.h"

#include <ctype.h>
#include <string.h>

enum { NESTED_FITS, FLAT_FITS, NESTED_MIB, FLAT_MIB, COLUMN_COUNT };

struct pool {
    bool has_nested, has_flat;
    bool nested_fits, flat_fits;
    int64_t largest_mib;
};

/* The type as a word of a device's name: "2080_ti" matches "GeForce RTX 2080 Ti". */
static const char *type_pattern(struct arena *arena, const char *type)
{
    struct buffer pattern = {0};

    buffer_add_text(&pattern, "(^|[^a-z0-9]|tx)");
    for (const char *c = type; *c; c++) {
        if (!isalnum((unsigned char)*c))
            continue;
        if (c > type && (!isalnum((unsigned char)c[-1]) ||
                         !isdigit((unsigned char)*c) != !isdigit((unsigned char)c[-1])))
            buffer_add_text(&pattern, "[^a-z0-9]*");
        buffer_add_char(&pattern, *c);
    }
    buffer_add_text(&pattern, "($|[^a-z0-9])");
    return buffer_finish(&pattern, arena);
}

static const char *condition(struct arena *arena, const struct job_request *job, const char *prefix)
{
    text_list clauses = {0};

    if (known(job->gpu_mem_bytes))
        *VECTOR_PUSH(arena, clauses) = arena_printf(arena, "%sGlobalMemoryMb >= %lld", prefix,
                                                    (long long)job_request_gpu_mem_mib(job));
    if (job->gpu_type)
        *VECTOR_PUSH(arena, clauses) = arena_printf(arena, "regexp(\"%s\", %sDeviceName, \"i\")",
                                                    type_pattern(arena, job->gpu_type), prefix);
    return text_join(arena, &clauses, " && ");
}

/* Whether TEXT has any number. */
static bool note_sizes(const char *text, int64_t *largest)
{
    bool found = false;

    while (*text) {
        int64_t size;

        if (digits_scan(&text, &size) < 0) {
            text++;
            continue;
        }
        found = true;
        *largest = size > *largest ? size : *largest;
    }
    return found;
}

static int survey(struct runner *runner, const struct job_request *job, struct pool *pool,
                  struct error *err)
{
    struct arena *arena = runner->arena;
    const char *nested =
        arena_printf(arena, "evalInEachContext(%s,AvailableGPUs)", condition(arena, job, ""));
    struct call call = {
        "gpu-survey",
        {.argv = WORDS("condor_status", "-constraint", "TotalGPUs > 0", "-af:t", nested,
                       condition(arena, job, "CUDA"),
                       "evalInEachContext(GlobalMemoryMb,AvailableGPUs)", "CUDAGlobalMemoryMb")},
        false,
    };

    if (runner_run(runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    for (char *rest = call.process.out, *line; (line = strsep(&rest, "\n"));) {
        char *columns[COLUMN_COUNT];

        if (text_cut(line, '\t', columns, COLUMN_COUNT) < COLUMN_COUNT)
            continue;
        pool->nested_fits |= strstr(columns[NESTED_FITS], "true") != NULL;
        pool->flat_fits |= strstr(columns[FLAT_FITS], "true") != NULL;
        pool->has_nested |= note_sizes(columns[NESTED_MIB], &pool->largest_mib);
        pool->has_flat |= note_sizes(columns[FLAT_MIB], &pool->largest_mib);
    }
    return 0;
}

static int refuse(struct arena *arena, const struct job_request *job, const struct pool *pool,
                  struct error *err)
{
    const char *size = known(job->gpu_mem_bytes)
                           ? arena_printf(arena, " with %g GB of memory",
                                          (double)job->gpu_mem_bytes / GPU_GB_BYTES)
                           : "";

    if (!pool->largest_mib)
        return error_set(err, "no machine of the pool describes a GPU; --no-check submits anyway");
    if (job->gpu_type)
        return error_set(err, "the pool has no '%s' GPU%s; 'muster nodes' lists what it has",
                         job->gpu_type, size);
    return error_set(err, "the pool has no GPU%s; the largest has %lld GB", size,
                     (long long)(pool->largest_mib * MIB / GPU_GB_BYTES));
}

int condor_plan_gpus(struct submission *submission, struct condor_plan *plan, struct error *err)
{
    struct arena *arena = submission->runner->arena;
    const struct job_request *job = &submission->batch->job;
    const char *nested = condition(arena, job, ""), *flat = condition(arena, job, "TARGET.CUDA");
    struct pool pool = {0};

    if (!*nested)
        return 0;
    if (survey(submission->runner, job, &pool, err) < 0)
        return -1;
    if (!pool.nested_fits && !pool.flat_fits) {
        if (!submission->unchecked)
            return refuse(arena, job, &pool, err);
        pool.flat_fits = pool.has_flat && !pool.has_nested;
    }
    if (!pool.flat_fits) {
        plan->require_gpus = nested;
    } else if (!pool.nested_fits) {
        plan->gpu_requirement = flat;
    } else {
        /* Any free device may be handed out, so on a nested machine all of them must do. */
        plan->every_gpu = nested;
        plan->gpu_requirement = arena_printf(arena,
                                             "ifThenElse(isUndefined(TARGET.CUDAGlobalMemoryMb), "
                                             "countMatches(MY.MusterGPU, TARGET.AvailableGPUs) == "
                                             "size(TARGET.AvailableGPUs), %s)",
                                             flat);
    }
    return 0;
}
