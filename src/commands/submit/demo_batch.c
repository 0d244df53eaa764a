#include "commands/submit/demo_batch.h"

#include "base/clock.h"
#include "base/file.h"
#include "commands/submit/batch_file.h"
#include "commands/submit/scripts.h"
#include "demo/demo.h"

#include <string.h>

#define AGE_S (3 * HOUR_S)

static const struct demo_task {
    const char *rate;
    int64_t waited_s, ran_s, exit_code; /* UNKNOWN for what is yet to come */
    const char *out, *errors;
} tasks[] = {
    {"0.0001", 40, 5210, 0, "epoch 30: loss 0.412, accuracy 0.861\n", ""},
    {"0.0003", 40, 5175, 0, "epoch 30: loss 0.337, accuracy 0.894\n", ""},
    {"0.001", 95, 2460, 137, "epoch 14: loss 0.398, accuracy 0.870\n",
     "slurmstepd: error: Detected 1 oom_kill event in StepId=48214.batch.\n"},
    {"0.003", 2580, 312, 1, "epoch 1: loss 2.906, accuracy 0.214\n", "ValueError: loss is NaN\n"},
    {"0.01", 9100, UNKNOWN, UNKNOWN, "epoch 9: loss 0.951, accuracy 0.702\n", ""},
    {"0.03", UNKNOWN, UNKNOWN, UNKNOWN, NULL, NULL},
};

static int write_text(struct arena *arena, const struct batch *batch, size_t number,
                      const char *ending, const char *text, struct error *err)
{
    return file_write(arena, batch_task_path(arena, batch, (int64_t)number, ending), text,
                      strlen(text), 0600, err);
}

static int write_task(struct arena *arena, const struct batch *batch, size_t number, int64_t queued,
                      struct error *err)
{
    const struct demo_task *task = &tasks[number];
    char time[TIME_TEXT_BYTES];
    const char *log;

    if (!known(task->waited_s))
        return 0;
    time_format_utc(queued + task->waited_s, time);
    log = arena_printf(arena, "%s started on gpu0%zu\n", time, 1 + number / 2);
    if (known(task->ran_s)) {
        time_format_utc(queued + task->waited_s + task->ran_s, time);
        log = arena_printf(arena, "%s%s ended with exit code %lld\n", log, time,
                           (long long)task->exit_code);
    }
    if (write_text(arena, batch, number, "log", log, err) < 0 ||
        write_text(arena, batch, number, "out", task->out, err) < 0)
        return -1;
    return write_text(arena, batch, number, "err", task->errors, err);
}

static struct batch *describe(struct arena *arena, const char *parent, int64_t queued)
{
    struct batch *batch = ARENA_NEW(arena, struct batch);
    struct batch_part *part = ARENA_NEW(arena, struct batch_part);

    *batch = (struct batch){
        .id = "heron_demo",
        .folder = arena_printf(arena, "%s/heron_demo", parent),
        .name = "sweep",
        .user = "heron",
        .scheduler = DEMO_SCHEDULER,
        .work_folder = "/home/heron",
        .created_us = queued * 1000000,
        .tasks = ARRAY_LEN(tasks),
        .job = {.cpus = 4,
                .mem_bytes = 16 * GIB,
                .gpus = 1,
                .gpu_mem_bytes = UNKNOWN,
                .time_limit_s = 4 * HOUR_S},
    };
    *part = (struct batch_part){.attempt = 1,
                                .outcome = PART_QUEUED,
                                .job_id = "48211",
                                .mem_bytes = batch->job.mem_bytes,
                                .time_limit_s = batch->job.time_limit_s};
    for (int64_t number = 0; number < batch->tasks; number++)
        *VECTOR_PUSH(arena, part->tasks) = number;
    *VECTOR_PUSH(arena, batch->parts) = part;
    return batch;
}

int demo_batch_make(struct request *request, struct batch **batch, struct error *err)
{
    struct arena *arena = request->arena;
    struct task_setting setting = {0};
    text_list commands = {0};
    const char *parent;

    if (folder_temporary(arena, NULL, &parent, err) < 0)
        return -1;
    *batch = describe(arena, parent, request->now - AGE_S);
    if (batch_make_folder(arena, *batch, err) < 0)
        return -1;
    for (size_t number = 0; number < ARRAY_LEN(tasks); number++) {
        *VECTOR_PUSH(arena, commands) =
            arena_printf(arena, "python train.py --lr %s", tasks[number].rate);
        if (write_task(arena, *batch, number, request->now - AGE_S, err) < 0)
            return -1;
    }
    setting.work_folder = (*batch)->work_folder;
    setting.batch_folder = (*batch)->folder;
    return scripts_write(arena, *batch, &setting, &commands, err);
}
