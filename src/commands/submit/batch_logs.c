/* muster batch logs: the tasks' output, as tail shows several files. */
#include "base/text.h"
#include "commands/submit/batch_params.h"
#include "commands/submit/batch_watch.h"
#include "request/output.h"

#include <errno.h>
#include <sys/stat.h>

enum { STREAMS = 2, READ_BYTES = 1 << 16 };

static const char *const endings[STREAMS] = {"out", "err"};

struct cursor {
    off_t shown[STREAMS];
    ino_t files[STREAMS]; /* a retry puts new ones in their place */
    bool done;
};

struct pager {
    const struct batch *batch;
    task_list tasks;
    struct cursor *cursors; /* one for each of those */
    bool failed_only;
    const off_t *last; /* stands for the file that was shown last */
    bool mid_line;
};

/* The output of a single task needs no heading. */
static void announce(struct pager *pager, int64_t task, size_t stream, const off_t *file)
{
    if (pager->last != file && (pager->last || stream || pager->tasks.count > 1))
        printf("%s%s==> %lld.%s <==\n", pager->mid_line ? "\n" : "", pager->last ? "\n" : "",
               (long long)task, endings[stream]);
    pager->last = file;
}

static int show_file(struct arena *arena, struct pager *pager, size_t index, size_t stream,
                     struct error *err)
{
    int64_t task = pager->tasks.items[index];
    const char *path = batch_task_path(arena, pager->batch, task, endings[stream]);
    struct cursor *cursor = &pager->cursors[index];
    FILE *file = fopen(path, "re");
    char bytes[READ_BYTES];
    struct stat facts;
    size_t length;
    int rc = 0;

    if (!file)
        return errno == ENOENT ? 0 : error_system(err, "cannot read '%s'", path);
    if (fstat(fileno(file), &facts) == 0 &&
        (facts.st_ino != cursor->files[stream] || facts.st_size < cursor->shown[stream])) {
        cursor->files[stream] = facts.st_ino;
        cursor->shown[stream] = 0;
    }
    fseeko(file, cursor->shown[stream], SEEK_SET);
    while (!ferror(stdout) && (length = fread(bytes, 1, sizeof(bytes), file)) > 0) {
        announce(pager, task, stream, &cursor->shown[stream]);
        fwrite(bytes, 1, length, stdout);
        cursor->shown[stream] += (off_t)length;
        pager->mid_line = bytes[length - 1] != '\n';
    }
    if (ferror(file))
        rc = error_system(err, "cannot read '%s'", path);
    fclose(file);
    return rc;
}

/* STATUS is NULL to show whatever is there. */
static int show_new(struct pager *pager, const struct batch_status *status, struct error *err)
{
    struct arena *arena = arena_create();
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < pager->tasks.count; i++) {
        enum task_stage stage =
            status ? task_stage_of(&status->tasks[pager->tasks.items[i]]) : STAGE_RUNNING;
        bool ended = stage == STAGE_COMPLETED || stage == STAGE_FAILED;

        if (pager->failed_only ? stage != STAGE_FAILED : stage == STAGE_WAITING)
            continue;
        for (size_t stream = 0; rc == 0 && !(ended && pager->cursors[i].done) && stream < STREAMS;
             stream++)
            rc = show_file(arena, pager, i, stream, err);
        pager->cursors[i].done = ended;
    }
    arena_destroy(arena);
    return rc < 0 ? -1 : output_finish(err);
}

static bool have_ended(const struct pager *pager, const struct batch_status *status)
{
    VECTOR_EACH (task, pager->tasks) {
        enum task_stage stage = task_stage_of(&status->tasks[*task]);

        if (stage == STAGE_WAITING || stage == STAGE_RUNNING)
            return status_is_settled(status);
    }
    return true;
}

static int watch_files(struct request *request, struct batch *batch, struct pager *pager,
                       bool follow, struct error *err)
{
    struct watch watch;

    for (watch_start(&watch, request, batch);; watch_pause()) {
        if (watch_refresh(&watch, err) < 0 || show_new(pager, &watch.status, err) < 0)
            return -1;
        if (!follow || have_ended(pager, &watch.status))
            return 0;
    }
}

/* A lone number that names no batch is a task of the latest. */
static int find_tasks(struct request *request, struct batch **batch, task_list *tasks,
                      struct error *err)
{
    const char *wanted = args_text(&request->args, "batch");
    const char *listed = args_text(&request->args, "task");
    int64_t number;

    if (batch_find(request, wanted, batch, err) < 0) {
        if (listed || !wanted || integer_parse(wanted, &number) < 0 ||
            batch_find(request, NULL, batch, err) < 0)
            return -1;
        listed = wanted;
    }
    return batch_pick_tasks(request->arena, *batch, listed, tasks, err);
}

static int run(struct request *request, struct error *err)
{
    struct pager pager = {.failed_only = args_switch(&request->args, "failed")};
    bool follow = args_switch(&request->args, "follow") && !request->demo_capture;
    struct batch *batch;

    if (find_tasks(request, &batch, &pager.tasks, err) < 0)
        return -1;
    pager.batch = batch;
    pager.cursors = ARENA_ARRAY(request->arena, struct cursor, pager.tasks.count);
    if ((follow || pager.failed_only ? watch_files(request, batch, &pager, follow, err)
                                     : show_new(&pager, NULL, err)) < 0)
        return -1;
    if (request->demo_capture)
        output_message(request->arena, "note: ", "Demo: this batch is made up.");
    if (!pager.last)
        output_message(request->arena, "note: ",
                       pager.failed_only ? "No failed task has any output."
                                         : "There is no output yet.");
    return 0;
}

const struct command batch_logs_command = {
    .name = "batch logs",
    .topic = TOPIC_JOBS,
    .summary = "what the tasks printed",
    .description = "Prints each task's NUM.out and NUM.err. Those of earlier attempts stay in the "
                   "batch's folder as NUM.out.1, NUM.err.1 and so on.",
    .params =
        (const struct param[]){
            BATCH_PARAM,
            {"task", PARAM_TEXT, "TASK", .flags = PARAM_POSITIONAL, .aliases = "tasks",
             .help = "only these tasks, such as 3 or 0-4,9"},
            {"follow", PARAM_SWITCH, .letter = 'f', .help = "go on until the tasks have ended"},
            {"failed", PARAM_SWITCH, .help = "only the tasks that failed"},
            {0},
        },
    .groups = PARAM_GROUPS(&batch_params),
    .examples = EXAMPLES({"batch logs --follow", "watch the latest batch"},
                         {"batch logs sweep --failed", "the output of what went wrong"}),
    .run = run,
};
