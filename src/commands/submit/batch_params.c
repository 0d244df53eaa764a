#include "commands/submit/batch_params.h"

#include "commands/submit/batch_file.h"

const struct param_group batch_params = {
    "Finding batches",
    (const struct param[]){
        BATCH_FOLDER_PARAM("look only here; otherwise wherever you have submitted from"),
        {"scheduler", PARAM_CHOICE, .choices = SCHEDULER_NAMES, .flags = PARAM_LOCAL,
         .help = "look only at the batches of this scheduler"},
        {"cluster", PARAM_TEXT, "NAME", .letter = 'M',
         .help = "look only at the batches that were sent to this cluster by name"},
        {"master", PARAM_TEXT, "URL", .flags = PARAM_LOCAL,
         .help = "the address of Determined's master"},
        {0},
    },
};

int batch_open(struct request *request, struct arena *locked, struct batch_status *status,
               struct error *err)
{
    struct runner runner;
    struct batch *batch;

    if (batch_find(request, args_text(&request->args, "batch"), &batch, err) < 0 ||
        (locked && (batch_lock(locked, batch, err) < 0 ||
                    batch_load(request->arena, batch->folder, &batch, err) < 0)))
        return -1;
    status_runner(request, request->arena, &runner);
    return status_read(&runner, batch, status, err);
}

int batch_pick_tasks(struct arena *arena, const struct batch *batch, const char *text,
                     task_list *tasks, struct error *err)
{
    const char *all = arena_printf(arena, "0-%lld", (long long)batch->tasks - 1);

    if (task_list_parse(arena, text ? text : all, batch->tasks, tasks) == 0)
        return 0;
    return error_usage(err, "the batch '%s' has no task '%s': it has %s", batch->name, text,
                       batch->tasks > 1 ? all : "only 0");
}
