/* muster attach and muster batch attach. */
#include "base/text.h"
#include "commands/control/target.h"
#include "commands/submit/batch_params.h"
#include "commands/submit/outer_job.h"
#include "request/output.h"

static int pick_running(const struct target *target, const struct found_job **job,
                        struct error *err)
{
    struct arena *arena = target->request->arena;
    struct task_counts counts = {0};

    for (size_t i = 0; i < target->jobs.count; i++) {
        *job = &target->jobs.items[i];
        counts.tasks[task_stage_of(&(*job)->status)]++;
        counts.cancelled += text_equal((*job)->status.state, "CANCELLED");
        if (text_equal((*job)->status.state, "RUNNING") && (*job)->status.id) {
            output_message(arena, "",
                           arena_printf(arena, "Attaching to %s ('%s').",
                                        target_job_label(target, i),
                                        (*job)->name ? (*job)->name : ""));
            return 0;
        }
    }
    if (target->jobs.count == 1)
        return error_set(err, "%s is %s, not running", target_job_label(target, 0),
                         target->jobs.items[0].status.state);
    return error_set(err, "no task of %s is running: it has %s", target->label,
                     counts_describe(arena, &counts));
}

static int find(struct request *request, struct target *target, struct error *err)
{
    const char *task = args_text(&request->args, "task"),
               *batch = args_text(&request->args, "batch");
    int64_t number;

    if (!args_find(&request->args, "batch"))
        return target_find(request, args_text(&request->args, "job"), task, TARGET_IN_QUEUE, target,
                           err);
    /* The batch may come first, as it does for the other commands. */
    if (task && integer_parse(task, &number) < 0)
        return target_find(request, task, batch, TARGET_BATCH_FIRST, target, err);
    return target_find(request, batch, task, TARGET_BATCH_FIRST, target, err);
}

static int run(struct request *request, struct error *err)
{
    const struct found_job *job = NULL;
    const char *const *argv;
    struct target target;

    if (find(request, &target, err) < 0 || target_refresh(&target, err) < 0)
        return -1;
    if (!target.submitter->attach)
        return error_set(err, "%s cannot open a shell beside a running task",
                         target.submitter->title);
    if (pick_running(&target, &job, err) < 0)
        return -1;
    argv = target.submitter->attach(request->arena, job);
    outer_job_forget(request->arena);
    if (!request->demo_capture && !args_switch(&request->args, "dry-run"))
        return terminal_hand_over(argv, err);
    puts(shell_line(request->arena, argv));
    return 0;
}

#define TASK_PARAM                                                                 \
    {                                                                              \
        "task", PARAM_TEXT, "TASK", .flags = PARAM_POSITIONAL,                     \
                                    .help = "its number; else the first that runs" \
    }
#define DRY_RUN_PARAM                                                                  \
    {                                                                                  \
        "dry-run", PARAM_SWITCH, .aliases = "pretend", .help = "only show the command" \
    }
#define DESCRIPTION                                                                              \
    "Opens a shell on the task's node, with its GPUs, to run nvidia-smi or a debugger. It uses " \
    "'srun --overlap' or condor_ssh_to_job."

const struct command attach_command = {
    .name = "attach",
    .topic = TOPIC_JOBS,
    .summary = "a shell beside a running job",
    .description = DESCRIPTION,
    .params = (const struct param[]){TARGET_PARAM(0), TASK_PARAM, DRY_RUN_PARAM, {0}},
    .groups = PARAM_GROUPS(&target_params),
    .examples = EXAMPLES({"attach", "beside your latest job"},
                         {"attach 23_3", "beside one task of an array"}),
    .run = run,
};

const struct command batch_attach_command = {
    .name = "batch attach",
    .topic = TOPIC_JOBS,
    .summary = "a shell beside a running task",
    .description = DESCRIPTION,
    .params = (const struct param[]){TASK_PARAM, BATCH_PARAM, DRY_RUN_PARAM, {0}},
    .groups = PARAM_GROUPS(&target_params),
    .examples = EXAMPLES({"batch attach", "beside a running task of the latest batch"},
                         {"batch attach 4 sweep", "beside task 4 of a sweep"}),
    .run = run,
};
