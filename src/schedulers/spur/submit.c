/* Submitting to Spur. Its sbatch is Slurm's with fewer options, but each task of an array is a job
 * with an id of its own, and the array's id names no job. */
#include "base/text.h"
#include "schedulers/slurm/directives.h"
#include "schedulers/slurm/find_jobs.h"
#include "schedulers/slurm/submit_sbatch.h"
#include "schedulers/spur/spur.h"

#include <string.h>

enum { MOST_ARRAY_TASKS = 100000 };

struct record {
    const char *id, *state, *reason, *nodes, *folder, *array_id, *index;
};

static int prepare(struct submission *submission, struct error *err)
{
    struct sbatch_plan *plan;

    if (sbatch_prepare(submission, err) < 0)
        return -1;
    plan = submission->plan;
    plan->index_limit = plan->most_tasks = MOST_ARRAY_TASKS;
    return 0;
}

/* Where the commands on PATH are not Spur's, they may be those of a Slurm beside it. */
static const char *const *through_spur(struct arena *arena, const char *const *argv)
{
    return spur_stands_in_for_slurm(arena) ? argv
                                           : spur_call(arena, NULL, argv, false).process.argv;
}

static struct job_file describe(const struct submission *submission, const struct batch_part *part,
                                const char *previous)
{
    struct job_file file = sbatch_describe(submission, part, previous);

    file.argv = through_spur(submission->runner->arena, file.argv);
    file.text =
        arena_printf(submission->runner->arena,
                     "%s# Never reached. Spur runs a script on every node unless it names a "
                     "launcher.\n: srun\n",
                     file.text);
    return file;
}

static struct job_file shell(const struct submission *submission)
{
    return (struct job_file){
        .argv = through_spur(submission->runner->arena, sbatch_shell(submission).argv)};
}

static const char *const *attach(struct arena *arena, const struct found_job *job)
{
    return through_spur(arena, sbatch_attach(arena, job));
}

/* scancel exits with 0 whatever came of each job. One that had ended needs no cancelling. */
static int check_cancelled(struct arena *arena, const char *errors, struct error *err)
{
    text_list lines = text_split(arena, errors, '\n');

    VECTOR_EACH (line, lines) {
        if (strcasestr(*line, "error") && !strstr(*line, " is already "))
            return error_set(err, "%s", *line);
    }
    return 0;
}

static int cancel(struct runner *runner, const char *cluster, const text_list *ids,
                  struct error *err)
{
    struct call call = sbatch_cancel_call(runner->arena, cluster, ids);

    call.process.argv = through_spur(runner->arena, call.process.argv);
    if (runner_run(runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    return check_cancelled(runner->arena, call.process.errors, err);
}

/* Ends TEXT before WORDS, and gives what follows them; or "". */
static char *cut_at(char *text, const char *words)
{
    char *at = strstr(text, words);

    if (!at)
        return text + strlen(text);
    *at = '\0';
    return at + strlen(words);
}

/* Values are not quoted, so a line is known by its first key. */
static void read_line(char *line, struct record *record)
{
    char *value = cut_at(line + strspn(line, " "), "=");
    const char *key = line + strspn(line, " ");

    if (text_equal(key, "JobState")) {
        char *reason = cut_at(value, " Reason=");

        cut_at(reason, " Dependency=");
        record->state = value;
        record->reason = reason;
    } else if (text_equal(key, "NodeList")) {
        record->nodes = value;
    } else if (text_equal(key, "WorkDir")) {
        record->folder = value;
    } else if (text_equal(key, "ArrayJobId")) {
        record->index = cut_at(value, " ArrayTaskId=");
        record->array_id = value;
    }
}

/* Before 0.10 a record does not name its array; the tasks' ids follow the array's, in order. */
static void place_by_id(const struct batch *batch, const struct record *record,
                        struct queued_task *task)
{
    int64_t id, first;

    VECTOR_EACH (item, batch->parts) {
        const struct batch_part *part = *item;

        if (part->tasks.count > 1 && part->job_id && integer_parse(part->job_id, &first) == 0 &&
            integer_parse(record->id, &id) == 0 && id > first &&
            id - first <= (int64_t)part->tasks.count) {
            task->job_id = part->job_id;
            task->index = part->tasks.items[id - first - 1] - part->offset;
        }
    }
}

static void add_task(struct arena *arena, const batch_list *batches, const struct record *record,
                     queued_list *queue)
{
    struct queued_task task;

    if (!record->id || !record->state || !record->folder)
        return;
    task = sbatch_queued_task(record->folder, record->state, record->reason, record->nodes);
    task.status.in_queue |= text_equal(record->state, "COMPLETING");
    task.status.id = task.job_id = record->id;
    if (record->array_id && integer_parse(record->index, &task.index) == 0) {
        task.job_id = record->array_id;
    } else {
        task.index = UNKNOWN;
        VECTOR_EACH (batch, *batches) {
            if (text_equal((*batch)->id, task.batch_id))
                place_by_id(*batch, record, &task);
        }
    }
    *VECTOR_PUSH(arena, *queue) = task;
}

static int read_queue(struct runner *runner, const batch_list *batches, queued_list *queue,
                      struct error *err)
{
    struct call call =
        spur_call(runner->arena, "batch-queue", WORDS("scontrol", "show", "job"), false);
    struct record record = {0};

    if (runner_run(runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    for (char *rest = call.process.out, *line; (line = strsep(&rest, "\n"));) {
        if (text_starts(line, "JobId=")) {
            add_task(runner->arena, batches, &record, queue);
            cut_at(line, " ");
            record = (struct record){.id = text_after(line, "JobId=")};
        } else if (*line == ' ') {
            read_line(line, &record);
        }
    }
    add_task(runner->arena, batches, &record, queue);
    return 0;
}

const struct submitter spur_submitter = {
    .scheduler = "spur",
    .title = "Spur",
    .folder = ".muster_jobs",
    .lacks = "requirements,rank,low-prio,ear,nodes,resume,cluster",
    .needs_gpu_map = true,
    .launcher_mark = "srun: ",
    .knows_only_task_ids = true,
    .job_variables = {"SPUR_JOB_ID", "SPUR_JOB_,SPUR_ARRAY_"},
    .dialect = &sbatch_dialect,
    .read_raw = sbatch_read_raw,
    .prepare = prepare,
    .cut = sbatch_cut,
    .describe = describe,
    .send = sbatch_send,
    .read_queue = read_queue,
    .cancel = cancel,
    .shell = shell,
    .attach = attach,
    .find_jobs = spur_find_jobs,
    .locate_output = sbatch_locate_output,
};
