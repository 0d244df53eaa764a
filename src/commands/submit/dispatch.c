#include "commands/submit/dispatch.h"

#include "base/inputs_seen.h"
#include "base/text.h"
#include "commands/submit/batch_file.h"
#include "commands/submit/check_fit.h"
#include "commands/submit/outer_job.h"
#include "commands/submit/status.h"
#include "model/gpu_spelling.h"

#include <errno.h>
#include <string.h>

enum { PREVIEWED_PARTS = 3, NAMED_JOBS = 12 };

const struct param_group dispatch_params = {
    "Submitting",
    (const struct param[]){
        {"dry-run", PARAM_SWITCH, .aliases = "pretend",
         .help = "show what would be submitted, and create nothing"},
        {"no-check", PARAM_SWITCH,
         .help = "submit even what seems bound to fail or never to start"},
        {"wait", PARAM_SWITCH, .help = "show progress until the end; exit with 1 if a task fails"},
        {0},
    },
};

static const struct column batch_columns[] = {
    {"batch", COLUMN_TEXT, 0, "the batch's id, which is its folder's name"},
    {"directory", COLUMN_TEXT, 0, "where its scripts, output and logs are"},
    {"job_id", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_PROSE,
     "the scheduler's id; a comma list if the batch was split"},
    {"tasks", COLUMN_COUNT, 0, "how many were submitted"},
    {"name", COLUMN_TEXT, 0, "the batch's name"},
};

static const char *const kept_endings[] = {"out", "err", "log", "starts"};

void dispatch_init(struct dispatch *dispatch, struct request *request, struct document *doc,
                   const struct submitter *submitter, struct batch *batch)
{
    struct runner *runner = ARENA_NEW(request->arena, struct runner);

    status_runner(request, request->arena, runner);
    runner->caller = request->caller;
    *dispatch = (struct dispatch){
        .request = request,
        .doc = doc,
        .submitter = submitter,
        .submission = {runner, batch, .cluster_name = batch_cluster(batch),
                       .unchecked = args_switch(&request->args, "no-check")},
        .attempt = 1,
        .dry_run = request->demo_capture || args_switch(&request->args, "dry-run"),
    };
}

/* The checks are a courtesy, so a cluster that cannot be read does not stop a submission. */
static int read_cluster(struct dispatch *dispatch, struct error *err)
{
    struct submission *submission = &dispatch->submission;
    const struct job_request *job = &submission->batch->job;
    bool needed = dispatch->submitter->needs_gpu_map && known(job->gpu_mem_bytes);
    unsigned parts = SNAPSHOT_NODES | SNAPSHOT_PARTITIONS | SNAPSHOT_QOS | SNAPSHOT_ASSOCIATIONS |
                     SNAPSHOT_QUOTAS;
    struct snapshot *cluster = ARENA_NEW(dispatch->request->arena, struct snapshot);
    const struct scheduler *scheduler = scheduler_named(submission->batch->scheduler);

    /* Of several clusters, the scheduler picks one. */
    if (submission->cluster_name &&
        !scheduler_aim(scheduler, submission->runner, submission->cluster_name) &&
        !submission->runner->replay_dir)
        return needed ? error_usage(err, "--gpu-mem needs one cluster, not '%s'",
                                    submission->cluster_name)
                      : 0;
    if (submission->unchecked && !needed)
        return 0;
    if (scheduler_snapshot(scheduler, submission->runner, parts, cluster, err) == 0) {
        submission->cluster = cluster;
        return 0;
    }
    if (needed)
        return error_prefix(err, "cannot tell which GPUs have enough memory");
    document_note(dispatch->doc, "The request is not checked against the nodes: %s.", err->text);
    *err = (struct error){0};
    return 0;
}

static int check_request(const struct dispatch *dispatch, struct error *err)
{
    struct job_request job = dispatch->submission.batch->job;

    if (!dispatch->submitter->needs_gpu_map)
        job.gpu_type = NULL; /* prepare() matches it against the devices' own names */
    return check_fit(dispatch->request->arena, dispatch->submission.cluster, &job,
                     (int64_t)dispatch->tasks.count, err);
}

static void drop_usual_memory(struct dispatch *dispatch)
{
    struct job_request *job = &dispatch->submission.batch->job;

    document_note(dispatch->doc,
                  "The cluster does not give muster's usual %s, so the memory is left to %s; --mem "
                  "asks for an amount.",
                  bytes_format(dispatch->request->arena, job->mem_bytes),
                  dispatch->submitter->title);
    job->mem_bytes = UNKNOWN;
}

static bool has_usual_memory(const struct dispatch *dispatch)
{
    const struct job_request *job = &dispatch->submission.batch->job;

    return job->has_usual_mem && known(job->mem_bytes) && !(dispatch->chosen & CHOSEN_MEM);
}

/* Whether the request fits without it, and not with it. */
static bool is_memory_in_the_way(const struct dispatch *dispatch)
{
    struct job_request *job = &dispatch->submission.batch->job;
    struct error with, without;
    int64_t mem_bytes = job->mem_bytes;
    bool differs;

    if (check_request(dispatch, &with) == 0)
        return false;
    job->mem_bytes = UNKNOWN;
    differs = check_request(dispatch, &without) == 0 || !text_equal(with.text, without.text);
    job->mem_bytes = mem_bytes;
    return differs;
}

static void adapt_to_cluster(struct dispatch *dispatch)
{
    const struct snapshot *cluster = dispatch->submission.cluster;
    struct job_request *job = &dispatch->submission.batch->job;

    if (job->gpu_type && dispatch->submitter->needs_gpu_map)
        job->gpu_type = gpu_local_type(cluster, job->gpu_type);
    fit_lower_chosen(cluster, dispatch->chosen, job, dispatch->doc);
    if (has_usual_memory(dispatch) && is_memory_in_the_way(dispatch))
        drop_usual_memory(dispatch);
}

int dispatch_prepare(struct dispatch *dispatch, struct error *err)
{
    struct submission *submission = &dispatch->submission;

    if (strpbrk(submission->batch->folder, "\n\r"))
        return error_usage(err, "a job file cannot name a folder with a line break in its path; "
                                "choose another with --condor-dir");
    outer_job_forget(dispatch->request->arena);
    submission->task_count = dispatch->tasks.count;
    if (read_cluster(dispatch, err) < 0)
        return -1;
    if (submission->cluster)
        adapt_to_cluster(dispatch);
    if (dispatch->submitter->prepare(submission, err) < 0)
        return -1;
    if (submission->unchecked || submission->reshaped || !submission->cluster)
        return 0;
    fit_note_budgets(dispatch->request, submission->cluster, &submission->batch->job,
                     dispatch->doc);
    return check_request(dispatch, err);
}

/* The part that starts after DONE of the tasks. */
static struct batch_part *next_part(const struct dispatch *dispatch, size_t done)
{
    const struct job_request *job = &dispatch->submission.batch->job;
    struct batch_part *part = ARENA_NEW(dispatch->request->arena, struct batch_part);

    *part = (struct batch_part){
        .tasks = {dispatch->tasks.items + done, dispatch->tasks.count - done, 0},
        .attempt = dispatch->attempt,
        .host = status_host(dispatch->request->arena),
        .mem_bytes = job->mem_bytes,
        .time_limit_s = job->time_limit_s,
    };
    dispatch->submitter->cut(&dispatch->submission, part);
    return part;
}

void dispatch_preview(struct dispatch *dispatch)
{
    struct arena *arena = dispatch->request->arena;
    const char *previous = NULL;
    size_t parts = 0;

    for (size_t done = 0; done < dispatch->tasks.count; parts++) {
        struct batch_part *part = next_part(dispatch, done);
        struct job_file file;

        done += part->tasks.count;
        if (parts >= PREVIEWED_PARTS)
            continue;
        file = dispatch->submitter->describe(&dispatch->submission, part, previous);
        previous = arena_printf(arena, "ID_OF_%lld.job", (long long)part->tasks.items[0]);
        document_section(dispatch->doc,
                         arena_printf(arena, "%lld.job, for %s, goes to %s",
                                      (long long)part->tasks.items[0],
                                      task_list_describe(arena, &part->tasks),
                                      file.argv ? file.argv[0] : dispatch->submitter->title));
        document_code(dispatch->doc, text_trim(arena_strdup(arena, file.text)));
    }
    if (parts > PREVIEWED_PARTS)
        document_text(dispatch->doc, "... and %s like these.",
                      count_of(arena, (int64_t)(parts - PREVIEWED_PARTS), "more job file"));
}

/* Moves NUM.ENDING to NUM.ENDING.N, N being the attempt before this one; or back again. */
static int set_aside(const struct dispatch *dispatch, int64_t task, const char *ending, bool back,
                     struct error *err)
{
    struct arena *arena = dispatch->request->arena;
    const char *path = batch_task_path(arena, dispatch->submission.batch, task, ending);
    const char *aside = arena_printf(arena, "%s.%lld", path, (long long)dispatch->attempt - 1);

    if (rename(back ? aside : path, back ? path : aside) == 0 || errno == ENOENT)
        return 0;
    return error_system(err, "cannot keep '%s'", path);
}

static int keep_earlier_files(const struct dispatch *dispatch, const struct batch_part *part,
                              bool back, struct error *err)
{
    if (dispatch->attempt == 1)
        return 0;
    VECTOR_EACH (task, part->tasks) {
        for (size_t i = 0; i < ARRAY_LEN(kept_endings); i++) {
            if (set_aside(dispatch, *task, kept_endings[i], back, err) < 0)
                return -1;
        }
    }
    return set_aside(dispatch, part->tasks.items[0], "job", back, err);
}

static int write_files(struct arena *arena, const struct batch *batch,
                       const struct batch_part *part, const struct job_file *file,
                       struct error *err)
{
    if (file->wait_script &&
        file_write(arena, batch_task_path(arena, batch, part->tasks.items[0], "gate"),
                   file->wait_script, strlen(file->wait_script), 0666, err) < 0)
        return -1;
    return file_write(arena, batch_part_path(arena, batch, part), file->text, strlen(file->text),
                      0666, err);
}

/* The part is on record before it is sent, so that even a crash cannot lead to sending it twice. */
static int send_part(struct dispatch *dispatch, struct batch_part *part, const char *previous,
                     struct error *err)
{
    struct arena *arena = dispatch->request->arena;
    struct batch *batch = dispatch->submission.batch;
    struct job_file file = dispatch->submitter->describe(&dispatch->submission, part, previous);
    size_t index = batch->parts.count;
    struct error unsaved;
    int rc = -1;

    *VECTOR_PUSH(arena, batch->parts) = part;
    if (keep_earlier_files(dispatch, part, false, err) == 0 &&
        write_files(arena, batch, part, &file, err) == 0 &&
        batch_save_part(arena, batch, index, err) == 0)
        rc = dispatch->submitter->send(&dispatch->submission, part, &file, err);
    else
        part->outcome = PART_REFUSED;
    if (part->outcome == PART_REFUSED)
        keep_earlier_files(dispatch, part, true, &unsaved);
    if (batch_save_part(arena, batch, index, &unsaved) < 0 && rc == 0)
        return error_set(err, "%s", unsaved.text);
    return rc;
}

text_list dispatch_job_ids(const struct dispatch *dispatch)
{
    text_list ids = {0};

    VECTOR_EACH (part, dispatch->submission.batch->parts) {
        if ((*part)->attempt == dispatch->attempt && (*part)->outcome == PART_QUEUED)
            *VECTOR_PUSH(dispatch->request->arena, ids) = (*part)->job_id;
    }
    return ids;
}

bool dispatch_reached_queue(const struct dispatch *dispatch)
{
    VECTOR_EACH (part, dispatch->submission.batch->parts) {
        if ((*part)->attempt == dispatch->attempt && (*part)->outcome != PART_REFUSED)
            return true;
    }
    return false;
}

static const char *describe_tasks(const struct dispatch *dispatch, size_t from, size_t to)
{
    return task_list_describe(dispatch->request->arena,
                              &(task_list){dispatch->tasks.items + from, to - from, 0});
}

static int explain_failure(const struct dispatch *dispatch, const struct batch_part *part,
                           size_t done, struct error *err)
{
    struct arena *arena = dispatch->request->arena;
    size_t sent = done + (part->outcome == PART_REFUSED ? 0 : part->tasks.count);
    size_t queued = part->outcome == PART_QUEUED ? sent : done;
    text_list ids = dispatch_job_ids(dispatch), fates = {0};
    bool many = ids.count > NAMED_JOBS;

    if (!sent)
        return -1;
    ids.count = many ? NAMED_JOBS : ids.count;
    if (queued)
        *VECTOR_PUSH(arena, fates) = arena_printf(
            arena, "queued: %s, as job%s %s%s", describe_tasks(dispatch, 0, queued),
            text_plural((long long)ids.count), text_join(arena, &ids, ", "), many ? ", ..." : "");
    if (sent > queued)
        *VECTOR_PUSH(arena, fates) = arena_printf(arena, "may or may not be queued: %s",
                                                  describe_tasks(dispatch, done, sent));
    if (sent < dispatch->tasks.count)
        *VECTOR_PUSH(arena, fates) = arena_printf(
            arena, "not queued: %s", describe_tasks(dispatch, sent, dispatch->tasks.count));
    return error_set(err, "%s; %s; 'muster batch %s %s' %s", arena_strdup(arena, err->text),
                     text_join(arena, &fates, "; "), sent > queued ? "show" : "retry",
                     dispatch->submission.batch->id,
                     sent > queued ? "looks in the queue: do not submit again before that"
                                   : "queues the rest");
}

int dispatch_send(struct dispatch *dispatch, struct error *err)
{
    const char *previous = NULL;

    for (size_t done = 0; done < dispatch->tasks.count;) {
        struct batch_part *part = next_part(dispatch, done);

        if (send_part(dispatch, part, previous, err) < 0) {
            /* A site may have rules on memory that the checks cannot see. */
            if (done || part->outcome != PART_REFUSED || !has_usual_memory(dispatch) ||
                !strcasestr(err->text, "memory"))
                return explain_failure(dispatch, part, done, err);
            drop_usual_memory(dispatch);
            if (dispatch->submitter->prepare(&dispatch->submission, err) < 0 ||
                batch_save(dispatch->request->arena, dispatch->submission.batch, err) < 0)
                return -1;
            continue;
        }
        /* Of several clusters, all parts go to the one that took the first. */
        if (!done && part->cluster && dispatch->submission.cluster_name &&
            !text_equal(part->cluster, dispatch->submission.cluster_name)) {
            dispatch->submission.cluster_name = part->cluster;
            if (dispatch->submitter->prepare(&dispatch->submission, err) < 0)
                return explain_failure(dispatch, part, done, err);
        }
        previous = part->job_id;
        done += part->tasks.count;
    }
    return 0;
}

void dispatch_add_table(const struct dispatch *dispatch, struct document *doc)
{
    const struct batch *batch = dispatch->submission.batch;
    struct table *table = DOCUMENT_TABLE(doc, "batch", batch_columns);
    text_list ids = dispatch_job_ids(dispatch);

    doc->main_table = table;
    table->detail = true;
    table_put_text(table, batch->id);
    table_put_text(table, batch->folder);
    table_put_text(table, ids.count ? text_join(doc->arena, &ids, ",") : NULL);
    table_put_integer(table, (int64_t)dispatch->tasks.count);
    table_put_text(table, batch->name);
}

int dispatch_check_output(const struct dispatch *dispatch, struct error *err)
{
    const struct args *args = &dispatch->request->args;
    struct document *trial = document_create(args->arena, "", 0);
    const struct shape shape = {NULL, args_text(args, "columns"), args_text(args, "sort"), UNKNOWN};
    const char *path = args_text(args, "output"), *table = args_text(args, "table");
    struct atomic_file file;

    dispatch_add_table(dispatch, trial);
    if (table && !text_equal(table, "batch"))
        return dispatch->dry_run ? 0 : error_usage(err, "--table takes only 'batch' here");
    if (text_equal(args_text(args, "format"), "svg") || (path && text_ends(path, ".svg")))
        return error_usage(err, "a submission has no chart to write as SVG");
    if (document_shape(trial, &shape, err) < 0)
        return -1;
    if (!path || text_equal(path, "-"))
        return 0;
    if (output_file_open(args->arena, &file, path, 0666, err) < 0)
        return -1;
    atomic_file_abandon(&file);
    return 0;
}

void dispatch_report(struct dispatch *dispatch)
{
    struct arena *arena = dispatch->request->arena;
    const struct batch *batch = dispatch->submission.batch;
    text_list ids = dispatch_job_ids(dispatch);
    const char *jobs =
        !ids.count      ? ""
        : ids.count > 3 ? arena_printf(arena, " as %s", count_of(arena, (int64_t)ids.count, "job"))
                        : arena_printf(arena, " as job%s %s", text_plural((long long)ids.count),
                                       text_join(arena, &ids, ", "));
    const char *tasks = dispatch->attempt > 1
                            ? task_list_describe(arena, &dispatch->tasks)
                            : count_of(arena, (int64_t)dispatch->tasks.count, "task");
    const char *cluster =
        batch_cluster(batch) ? batch_cluster(batch) : dispatch->submission.cluster_name;
    const char *limit =
        batch->job.most_running && dispatch->tasks.count > 1
            ? arena_printf(arena, "; at most %lld at once", (long long)batch->job.most_running)
            : "";

    document_text(dispatch->doc, "%s %s of '%s' to %s%s%s%s, %swith %s%s.",
                  dispatch->dry_run ? "Would submit" : "Submitted", tasks, batch->name,
                  dispatch->submitter->title, cluster ? " on " : "", cluster ? cluster : "", jobs,
                  dispatch->tasks.count > 1 ? "each " : "",
                  submitter_describe_request(arena, dispatch->submitter, &batch->job), limit);
    if (!dispatch->dry_run)
        document_code(dispatch->doc, batch->folder);
    dispatch_add_table(dispatch, dispatch->doc);
    VECTOR_EACH (note, dispatch->submission.notes)
        document_note(dispatch->doc, "%s", *note);
}
