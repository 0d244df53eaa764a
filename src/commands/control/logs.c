/* muster logs and muster batch logs: jobs' output, as tail shows several files. */
#include "commands/control/logs.h"

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "commands/control/log_file.h"
#include "commands/control/target.h"
#include "commands/submit/batch_params.h"
#include "request/output.h"

#include <errno.h>
#include <unistd.h>

enum { STREAMS = 2, READ_BYTES = 1 << 16, PAGE_LINES = 200, PAGE_JOBS = 5 };

struct cursor {
    off_t shown[STREAMS];
    ino_t files[STREAMS]; /* a retry puts new ones in their place */
    int rested; /* 1 + its stage when it was last read, if it was not running then; else 0 */
};

struct pager {
    struct target target;
    struct cursor *cursors; /* one for each job */
    bool failed_only;
    int64_t tail_lines; /* UNKNOWN for all */
    const off_t *last;  /* stands for the file that was shown last */
    bool mid_line;
};

/* NULL if there is no such file of its own. */
static const char *path_of(const struct found_job *job, size_t stream)
{
    return !stream                                    ? job->out_path
           : text_equal(job->err_path, job->out_path) ? NULL
                                                      : job->err_path;
}

static const char *short_name(const struct target *target, const struct found_job *job,
                              const char *path)
{
    const char *folder = target->batch ? target->batch->folder : job->folder;
    const char *rest = folder ? text_after(path, folder) : NULL;

    return rest && *rest == '/' ? rest + 1 : path;
}

/* The output of a single job needs no heading. */
static void announce(struct pager *pager, const struct found_job *job, size_t stream,
                     const off_t *file)
{
    if (pager->last != file && (pager->last || stream || pager->target.jobs.count > 1))
        printf("%s%s==> %s <==\n", pager->mid_line ? "\n" : "", pager->last ? "\n" : "",
               utf8_clean(pager->target.request->arena,
                          short_name(&pager->target, job, path_of(job, stream))));
    pager->last = file;
}

static int show_file(struct pager *pager, size_t index, size_t stream, struct error *err)
{
    const struct found_job *job = &pager->target.jobs.items[index];
    const char *path = path_of(job, stream);
    /* All the tasks of an array may write to one file. */
    bool is_shared = text_equal(path, path_of(pager->target.jobs.items, stream));
    struct cursor *cursor = &pager->cursors[is_shared ? 0 : index];
    char bytes[READ_BYTES];
    struct stat facts;
    FILE *file = log_open(path, &facts);
    size_t length;
    int rc = 0;

    if (!file)
        return errno == ENOENT ? 0 : error_system(err, "cannot read '%s'", path);
    if (facts.st_ino != cursor->files[stream] || facts.st_size < cursor->shown[stream]) {
        cursor->files[stream] = facts.st_ino;
        cursor->shown[stream] =
            known(pager->tail_lines) ? log_tail_offset(file, facts.st_size, pager->tail_lines) : 0;
    }
    fseeko(file, cursor->shown[stream], SEEK_SET);
    while (!ferror(stdout) && (length = fread(bytes, 1, sizeof(bytes), file)) > 0) {
        announce(pager, job, stream, &cursor->shown[stream]);
        fwrite(bytes, 1, length, stdout);
        cursor->shown[stream] += (off_t)length;
        pager->mid_line = bytes[length - 1] != '\n';
    }
    if (ferror(file))
        rc = error_system(err, "cannot read '%s'", path);
    fclose(file);
    return rc;
}

static bool is_going(const struct found_job *job)
{
    return task_stage_of(&job->status) == STAGE_WAITING ||
           task_stage_of(&job->status) == STAGE_RUNNING;
}

static int show_new(struct pager *pager, struct error *err)
{
    for (size_t i = 0; i < pager->target.jobs.count; i++) {
        const struct found_job *job = &pager->target.jobs.items[i];
        enum task_stage stage = job->status.state ? task_stage_of(&job->status) : STAGE_RUNNING;
        int *rested = &pager->cursors[i].rested;

        if (pager->failed_only ? stage != STAGE_FAILED : job->is_unstarted)
            continue;
        for (size_t stream = 0; *rested != 1 + (int)stage && stream < STREAMS; stream++) {
            if (show_file(pager, i, stream, err) < 0)
                return -1;
        }
        *rested = stage == STAGE_RUNNING ? 0 : 1 + (int)stage;
    }
    pager->tail_lines = UNKNOWN; /* what comes from now on is new */
    return output_finish(err);
}

static bool have_ended(const struct target *target)
{
    VECTOR_EACH (job, target->jobs) {
        if (is_going(job))
            return target->batch && status_is_settled(&target->watch.status);
    }
    return true;
}

static int show(struct pager *pager, bool follow, struct error *err)
{
    struct target *target = &pager->target;

    for (;; watch_pause()) {
        if ((follow || pager->failed_only) && target_refresh(target, err) < 0)
            return -1;
        target_locate_output(target);
        if (show_new(pager, err) < 0)
            return -1;
        if (!follow || have_ended(target))
            return 0;
    }
}

static void take_files(struct found_job *job, const text_list *paths)
{
    job->out_path = paths->items[paths->count > 1 && text_ends(paths->items[0], ".err")];
    job->err_path = paths->count > 1 ? paths->items[job->out_path == paths->items[0]] : NULL;
}

/* The scheduler may not have kept where the output went. */
static void search_for_lost(struct target *target)
{
    struct found_job *job = &target->jobs.items[0];
    text_list paths;

    target_locate_output(target);
    if (target->batch || target->jobs.count > 1 || job->status.in_queue || !job->folder ||
        (job->out_path && file_exists(job->out_path)))
        return;
    paths = log_search(target->request->arena, job->folder, job->status.id);
    if (paths.count)
        take_files(job, &paths);
}

/* Without accounting, a job that has left the queue is known by its files alone. */
static bool find_forgotten(struct request *request, const char *id, struct target *target)
{
    text_list paths = log_search(request->arena, ".", id);
    struct found_job job = {TASK_STATUS_NONE, .folder = ".", .is_located = true};

    if (!paths.count)
        return false;
    job.status.id = id;
    job.status.state = "UNKNOWN";
    take_files(&job, &paths);
    *target = (struct target){request, .label = arena_printf(request->arena, "job %s", id)};
    *VECTOR_PUSH(request->arena, target->jobs) = job;
    output_message(request->arena, "note: ",
                   arena_printf(request->arena, "The scheduler no longer knows job %s; this is %s.",
                                id, job.out_path));
    return true;
}

/* Fails if there should be a file. */
static int explain_silence(struct pager *pager, const char **sentence, struct error *err)
{
    struct target *target = &pager->target;
    const struct found_job *first = &target->jobs.items[0];
    struct arena *arena = target->request->arena;
    size_t running = 0, waiting = 0, failed = 0;
    struct error ignored;

    *sentence = "There is no output.";
    if (target->batch && target_refresh(target, &ignored) < 0)
        return 0;
    VECTOR_EACH (job, target->jobs) {
        running += task_stage_of(&job->status) == STAGE_RUNNING;
        waiting += task_stage_of(&job->status) == STAGE_WAITING ||
                   task_stage_of(&job->status) == STAGE_HELD;
        failed += task_stage_of(&job->status) == STAGE_FAILED;
    }
    if (pager->failed_only)
        *sentence = failed ? "No failed task has any output."
                           : arena_printf(arena, "Nothing of %s has failed.", target->label);
    else if (!target->batch && (!first->out_path || text_equal(first->out_path, "/dev/null")))
        *sentence = arena_printf(arena, "The output of %s goes to no file.", target->label);
    else if (running || waiting)
        *sentence = arena_printf(arena, "There is no output yet: %s %s.", target->label,
                                 running ? "is running" : "has not started");
    else if (!target->batch && !first->is_unstarted && !file_exists(first->out_path))
        return error_missing(err, "the output of %s should be in '%s', which is not there",
                             target->label, first->out_path);
    else
        *sentence = arena_printf(
            arena, "Nothing was printed by %s, which has ended%s.", target->label,
            target->jobs.count == 1 ? arena_printf(arena, " as %s", first->status.state) : "");
    return 0;
}

static int find(struct request *request, struct target *target, struct error *err)
{
    const char *tasks = args_text(&request->args, "task");
    const char *wanted = args_text(&request->args, "job");
    int64_t number;

    if (args_find(&request->args, "batch")) {
        struct batch *batch;

        wanted = args_text(&request->args, "batch");
        /* A lone number that names no batch is a task of the latest. */
        if (!tasks && wanted && integer_parse(wanted, &number) == 0 &&
            batch_find(request, wanted, &batch, err) < 0)
            return target_find(request, NULL, wanted, TARGET_BATCH_FIRST, target, err);
        return target_find(request, wanted, tasks, TARGET_BATCH_FIRST, target, err);
    }
    if (target_find(request, wanted, tasks, 0, target, err) < 0)
        return err->not_found && !tasks && !request->demo_capture &&
                       !args_given(&request->args, "cluster") && target_is_id(wanted) &&
                       find_forgotten(request, wanted, target)
                   ? 0
                   : -1;
    search_for_lost(target);
    if (!wanted || target->namesakes.count)
        output_message(request->arena, "note: ",
                       arena_printf(request->arena, "This is your latest%s, %s.",
                                    wanted ? " of that name" : "", target->label));
    return 0;
}

static int run(struct request *request, struct error *err)
{
    struct pager pager = {.failed_only = args_switch(&request->args, "failed"),
                          .tail_lines = args_integer(&request->args, "tail")};
    bool follow = args_switch(&request->args, "follow") && !request->demo_capture;
    bool wants_none = pager.tail_lines == 0;
    const char *sentence;

    if (find(request, &pager.target, err) < 0)
        return -1;
    pager.cursors = ARENA_ARRAY(request->arena, struct cursor, pager.target.jobs.count);
    if (show(&pager, follow, err) < 0)
        return -1;
    if (request->demo_capture)
        output_message(request->arena, "note: ", "Demo: this batch is made up.");
    if (pager.last || wants_none)
        return 0;
    if (explain_silence(&pager, &sentence, err) < 0)
        return -1;
    output_message(request->arena, "note: ", sentence);
    return 0;
}

static int build_page(struct request *request, struct document *doc, struct error *err)
{
    struct pager pager = {0};
    struct target *target = &pager.target;
    bool has_lines = false;
    const char *sentence;

    if (target_find(request, args_text(&request->args, "job"), NULL, 0, target, err) < 0)
        return -1;
    target_locate_output(target);
    for (size_t i = 0; i < target->jobs.count * STREAMS && i < (size_t)PAGE_JOBS * STREAMS; i++) {
        const struct found_job *job = &target->jobs.items[i / STREAMS];
        const char *path = job->is_unstarted ? NULL : path_of(job, i % STREAMS);
        text_list lines = log_last_lines(doc->arena, path, PAGE_LINES);

        if (path && access(path, R_OK) < 0 && errno != ENOENT)
            return error_system(err, "cannot read '%s'", path);
        if (!lines.count)
            continue;
        document_section(doc, path);
        document_code(doc, text_join(doc->arena, &lines, "\n"));
        has_lines = true;
    }
    if (has_lines)
        return 0;
    if (explain_silence(&pager, &sentence, err) < 0)
        return -1;
    document_text(doc, "%s", sentence);
    return 0;
}

#define LOG_PARAMS                                                                                 \
    {"task",                                                                                       \
     PARAM_TEXT,                                                                                   \
     "TASK",                                                                                       \
     .flags = PARAM_POSITIONAL,                                                                    \
     .aliases = "tasks",                                                                           \
     .help = "only these tasks, such as 3 or 0-4,9"},                                              \
        {"follow", PARAM_SWITCH, .letter = 'f', .help = "go on until the tasks have ended"},       \
        {"tail", PARAM_INTEGER, "N", .letter = 'n', .help = "only the last N lines of each file"}, \
    {                                                                                              \
        "failed", PARAM_SWITCH, .help = "only the tasks that failed"                               \
    }

const struct command logs_command = {
    .name = "logs",
    .topic = TOPIC_JOBS,
    .summary = "what a job printed",
    .description = "Prints a job's output and errors, whoever's tool submitted it, also once it "
                   "has left the queue. Of several jobs with one name it takes the latest.",
    .params = (const struct param[]){TARGET_PARAM(0), LOG_PARAMS, {0}},
    .groups = PARAM_GROUPS(&target_params),
    .examples = EXAMPLES({"logs --follow", "watch your latest job"},
                         {"logs 23_3 --tail 20", "the end of one task's output"},
                         {"logs sweep --failed", "the output of what went wrong"}),
    .run = run,
};

const struct command batch_logs_command = {
    .name = "batch logs",
    .topic = TOPIC_JOBS,
    .summary = "what the tasks printed",
    .description = "Prints each task's NUM.out and NUM.err. Those of earlier attempts stay in the "
                   "batch's folder as NUM.out.1, NUM.err.1 and so on.",
    .params = (const struct param[]){BATCH_PARAM, LOG_PARAMS, {0}},
    .groups = PARAM_GROUPS(&target_params),
    .examples = EXAMPLES({"batch logs --follow", "watch the latest batch"},
                         {"batch logs sweep --failed", "the output of what went wrong"}),
    .run = run,
};

const struct command log_page_command = {
    .name = "logs",
    .params = (const struct param[]){TARGET_PARAM(0), {0}},
    .groups = PARAM_GROUPS(&target_params),
    .build = build_page,
};
