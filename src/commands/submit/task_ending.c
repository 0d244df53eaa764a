#include "commands/submit/task_ending.h"

#include "base/text.h"
#include "commands/submit/batch_find.h"
#include "commands/submit/status.h"

#include <stdlib.h>
#include <sys/param.h>

/* Ids come round again, so the starts must agree too. */
#define SAME_START_S (10 * MINUTE_S)

static bool has_part_of(const struct batch *batch, const char *id)
{
    VECTOR_EACH (part, batch->parts) {
        const char *rest = (*part)->job_id ? text_after(id, (*part)->job_id) : NULL;

        if (rest && strchr("_.", *rest))
            return true;
    }
    return false;
}

static void apply(const struct task_status *task, struct run *run)
{
    struct run logged = task_as_run(task);

    if (known(run->start_time) && known(logged.start_time) &&
        llabs(run->start_time - logged.start_time) > SAME_START_S)
        return;
    run->state = logged.state;
    run->start_time = known_or(run->start_time, logged.start_time);
    run->elapsed_s = run->elapsed_s > 0 ? run->elapsed_s : logged.elapsed_s;
    run->time_limit_s = known_or(run->time_limit_s, logged.time_limit_s);
    run->mem_bytes = run->mem_bytes > 0 ? run->mem_bytes : logged.mem_bytes;
    run->mem_used_bytes = MAX(run->mem_used_bytes, logged.mem_used_bytes);
}

void task_ending_apply(struct request *request, struct run *run)
{
    batch_list batches = batches_find(request, NULL);

    VECTOR_EACH (batch, batches) {
        struct batch_status status;
        struct error ignored;
        struct runner runner;

        status_runner(request, request->arena, &runner);
        if (!has_part_of(*batch, run->id) || status_read(&runner, *batch, &status, &ignored) < 0)
            continue;
        for (const struct task_status *task = status.tasks; task < status.tasks + (*batch)->tasks;
             task++) {
            if (text_equal(task->id, run->id) &&
                text_in_list("OUT_OF_MEMORY,TIMEOUT", task->state)) {
                run->scheduler = (*batch)->scheduler;
                apply(task, run);
                return;
            }
        }
    }
}
