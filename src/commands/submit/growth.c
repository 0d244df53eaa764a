#include "commands/submit/growth.h"

#include "assess/sizing.h"
#include "base/text.h"

#include <sys/param.h>

struct growth growth_propose(struct arena *arena, const struct batch_status *status,
                             const task_list *tasks, const struct job_request *job)
{
    struct growth growth = {.mem_bytes = UNKNOWN, .time_limit_s = UNKNOWN};
    size_t count = tasks ? tasks->count : (size_t)status->batch->tasks;

    for (size_t i = 0; i < count; i++) {
        int64_t number = tasks ? tasks->items[i] : (int64_t)i;
        const struct task_status *task = &status->tasks[number];
        struct evidence evidence;
        struct size size;
        struct run run;

        if (!text_in_list("OUT_OF_MEMORY,TIMEOUT", task->state))
            continue;
        run = task_as_run(task);
        evidence = evidence_of(&run);
        size = size_for(&run, &evidence);
        if (text_equal(run.state, "OUT_OF_MEMORY") && known(size.mem_bytes) &&
            job->mem_bytes <= run.mem_bytes) {
            *VECTOR_PUSH(arena, growth.out_of_memory) = number;
            growth.mem_bytes = MAX(growth.mem_bytes, size.mem_bytes);
        } else if (text_equal(run.state, "TIMEOUT") && known(size.time_limit_s) &&
                   job->time_limit_s <= run.time_limit_s) {
            *VECTOR_PUSH(arena, growth.out_of_time) = number;
            growth.time_limit_s = MAX(growth.time_limit_s, size.time_limit_s);
        }
    }
    return growth;
}

const char *growth_cause(struct arena *arena, const struct growth *growth)
{
    text_list causes = {0};

    if (known(growth->mem_bytes))
        *VECTOR_PUSH(arena, causes) = arena_printf(
            arena, "%s ran out of memory", task_list_describe(arena, &growth->out_of_memory));
    if (known(growth->time_limit_s))
        *VECTOR_PUSH(arena, causes) = arena_printf(arena, "%s ran out of time",
                                                   task_list_describe(arena, &growth->out_of_time));
    return causes.count ? text_join(arena, &causes, " and ") : NULL;
}

/* Exact, as the text is meant to be typed. */
static const char *in_units(struct arena *arena, int64_t amount, const int64_t *units,
                            const char *letters)
{
    while (letters[1] && amount % *units) {
        units++;
        letters++;
    }
    return arena_printf(arena, "%lld%c", ((long long)amount - 1) / *units + 1, *letters);
}

const char *growth_options(struct arena *arena, const struct growth *growth)
{
    text_list options = {0};

    if (known(growth->mem_bytes))
        *VECTOR_PUSH(arena, options) = arena_printf(
            arena, "--mem %s", in_units(arena, growth->mem_bytes, (int64_t[]){GIB, MIB}, "GM"));
    if (known(growth->time_limit_s))
        *VECTOR_PUSH(arena, options) = arena_printf(
            arena, "--time %s",
            in_units(arena, growth->time_limit_s, (int64_t[]){HOUR_S, MINUTE_S, 1}, "hms"));
    return text_join(arena, &options, " ");
}
