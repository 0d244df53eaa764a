#include "schedulers/slurm/find_jobs.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "model/hostlist.h"
#include "schedulers/slurm/directives.h"
#include "schedulers/slurm/records.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/slurm/submit_sbatch.h"
#include "schedulers/slurm/values.h"

#include <sys/param.h>
#include <sys/stat.h>

enum { WIDEST_NUMBER = 10, LONGEST_SCRIPT_BYTES = 1 << 20, SIGNAL_EXIT_BASE = 128 };

#define NO_INDEX "4294967294"

enum {
    RAW_ID,
    ARRAY_ID,
    INDEX,
    USER,
    STATE,
    REASON,
    NODES,
    SUBMITTED,
    RESTARTS,
    IS_BATCH,
    OUT,
    ERRORS,
    FOLDER,
    NAME,
    QUEUE_FIELDS
};

static const char *const queue_fields[QUEUE_FIELDS] = {
    "JobID",      "ArrayJobID", "ArrayTaskID", "UserName", "State",  "Reason",  "NodeList",
    "SubmitTime", "RestartCnt", "BatchFlag",   "STDOUT",   "STDERR", "WorkDir", "Name",
};

static struct found_job queued_job(struct arena *arena, char *const *fields)
{
    struct found_job job = {
        sbatch_queued_task(fields[FOLDER], fields[STATE], fields[REASON], fields[NODES]).status,
        .group_id = fields[ARRAY_ID],
        .name = fields[NAME],
        .user = fields[USER],
        .folder = fields[FOLDER],
        .out_pattern = slurm_text(fields[OUT]),
        .err_pattern = slurm_text(fields[ERRORS]),
        .launch_line = text_equal(fields[IS_BATCH], "0") ? "srun" : NULL,
        .submit_time = UNKNOWN,
        .is_unstarted = !slurm_text(fields[NODES]) && text_equal(fields[RESTARTS], "0"),
    };

    job.status.source_id = fields[RAW_ID];
    job.status.id = slurm_text(fields[INDEX])
                        ? arena_printf(arena, "%s_%s", fields[ARRAY_ID], fields[INDEX])
                        : fields[RAW_ID];
    slurm_time(fields[SUBMITTED], &job.submit_time);
    return job;
}

static int read_queue(struct arena *arena, const struct process *squeue, found_list *jobs,
                      struct error *err)
{
    struct records records = {"squeue", queue_fields, QUEUE_FIELDS, squeue->out,
                              squeue->out + squeue->out_length};
    char *fields[QUEUE_FIELDS];
    int more;

    if (squeue->failure)
        return strstr(squeue->errors, "Invalid job id") ? 0 : error_set(err, "%s", squeue->failure);
    while ((more = records_next(&records, fields, err)) > 0)
        *VECTOR_PUSH(arena, *jobs) = queued_job(arena, fields);
    return more;
}

enum {
    PAST_ID,
    PAST_RAW_ID,
    PAST_USER,
    PAST_STATE,
    PAST_EXIT,
    PAST_NODES,
    PAST_SUBMITTED,
    PAST_FOLDER,
    PAST_LINE,
    PAST_NAME,
    PAST_OUT,
    PAST_ERRORS,
    PAST_FIELDS
};

#define PAST_FORMAT \
    "--format=JobID,JobIDRaw,User,State,ExitCode,NodeList,Submit,WorkDir,SubmitLine,JobName"

static struct found_job past_job(struct arena *arena, char *const *fields)
{
    struct found_job job = {
        TASK_STATUS_NONE,
        .group_id = arena_strndup(arena, fields[PAST_ID], strcspn(fields[PAST_ID], "_+")),
        .name = fields[PAST_NAME],
        .user = fields[PAST_USER],
        .folder = fields[PAST_FOLDER],
        .out_pattern = slurm_text(fields[PAST_OUT]),
        .err_pattern = slurm_text(fields[PAST_ERRORS]),
        .launch_line = fields[PAST_LINE],
        .submit_time = UNKNOWN,
        .is_unstarted = !slurm_text(fields[PAST_NODES]),
    };
    const char *exit_text = fields[PAST_EXIT];
    int64_t signal;

    job.status.id = fields[PAST_ID];
    job.status.source_id = fields[PAST_RAW_ID];
    job.status.state = arena_strndup(arena, fields[PAST_STATE], strcspn(fields[PAST_STATE], " "));
    job.status.node = slurm_text(fields[PAST_NODES]);
    if (digits_scan(&exit_text, &job.status.exit_code) == 0 && *exit_text++ == ':' &&
        digits_scan(&exit_text, &signal) == 0 && signal)
        job.status.exit_code = SIGNAL_EXIT_BASE + signal;
    slurm_time(fields[PAST_SUBMITTED], &job.submit_time);
    return job;
}

/* A name may hold line breaks, so the fields are counted. The queue knows its own jobs better. */
static void read_accounting(struct arena *arena, char *text, size_t field_count, found_list *jobs)
{
    struct map places = {0};
    size_t queued = jobs->count;
    size_t *numbers = ARENA_ARRAY(arena, size_t, queued);

    for (size_t i = 0; i < queued; i++) {
        numbers[i] = i;
        *map_place(arena, &places, jobs->items[i].status.id) = &numbers[i];
    }
    for (;;) {
        char *fields[PAST_FIELDS] = {0};
        struct found_job job;
        const size_t *place;

        text += strspn(text, "\n");
        for (size_t i = 0; i < field_count; i++)
            fields[i] = strsep(&text, "\x1f");
        if (!text)
            return;
        job = past_job(arena, fields);
        place = map_get(&places, job.status.id);
        if (place && !jobs->items[*place].status.in_queue)
            jobs->items[*place].status.exit_code = job.status.exit_code;
        else if (!place && job_state_phase(job.status.state) == JOB_ENDED)
            *VECTOR_PUSH(arena, *jobs) = job;
    }
}

static struct call accounting_call(struct arena *arena, const struct job_query *query,
                                   bool with_files)
{
    text_list argv = {0};

    for (const char *const *word = WORDS("sacct", "-n", "-p", "-X", "--delimiter=\x1f",
                                         with_files ? PAST_FORMAT ",StdOut,StdErr" : PAST_FORMAT);
         *word; word++)
        *VECTOR_PUSH(arena, argv) = *word;
    if (query->number) {
        *VECTOR_PUSH(arena, argv) = "--allusers";
        *VECTOR_PUSH(arena, argv) = arena_printf(arena, "--jobs=%s", query->number);
    } else {
        *VECTOR_PUSH(arena, argv) = arena_printf(arena, "--user=%s", query->user);
        *VECTOR_PUSH(arena, argv) =
            query->name ? "--starttime=now-30days" : "--starttime=now-7days";
    }
    if (query->name && !strpbrk(query->name, ",'\""))
        *VECTOR_PUSH(arena, argv) = arena_printf(arena, "--name=%s", query->name);
    return slurm_call("past-jobs", argv_finish(arena, &argv), true);
}

/* Accounting may be off; and before 24.05 it does not know the files, and refuses to be asked. */
int slurm_find_jobs(struct runner *runner, const struct job_query *query, found_list *jobs,
                    struct error *err)
{
    struct arena *arena = runner->arena;
    struct call queue =
        slurm_call("found-jobs",
                   WORDS("squeue", "-h", "-a", "-r", "-t", "all", query->number ? "-j" : "-u",
                         query->number ? query->number : query->user, "-O",
                         records_format(arena, queue_fields, QUEUE_FIELDS)),
                   true);
    bool all_queued;

    if (runner_run(runner, &(struct call *){&queue}, 1, err) < 0 ||
        read_queue(arena, &queue.process, jobs, err) < 0)
        return -1;
    all_queued = query->number && jobs->count == 1 && jobs->items[0].status.in_queue &&
                 !strchr(jobs->items[0].status.id, '_');
    for (int with_files = 1; query->with_ended && !all_queued && with_files >= 0; with_files--) {
        struct call past = accounting_call(arena, query, with_files);

        if (runner_run(runner, &(struct call *){&past}, 1, err) < 0)
            return -1;
        if (!past.process.failure)
            read_accounting(arena, past.process.out, with_files ? PAST_FIELDS : PAST_OUT, jobs);
        if (!strstr(past.process.errors, "Invalid field"))
            break;
    }
    return 0;
}

static const char *first_node(struct arena *arena, const char *node_list)
{
    text_list names = {0};

    return node_list && hostlist_expand(arena, node_list, &names, &(struct error){0}) == 0 &&
                   names.count
               ? names.items[0]
               : NULL;
}

/* What %LETTER stands for in the name of a batch script's file; NULL if it stays as it is. */
static const char *pattern_value(struct arena *arena, const struct found_job *job, char letter)
{
    const char *index = strchr(job->status.id, '_');

    switch (letter) {
    case '%':
        return "%";
    case 'A':
        return job->group_id;
    case 'a':
        return index ? index + 1 : NO_INDEX;
    case 'b':
        return index ? index + strlen(index) - 1 : "4";
    case 'J':
    case 'j':
        return job->status.source_id;
    case 'N':
        return first_node(arena, job->status.node);
    case 'n':
    case 't':
        return "0";
    case 's':
        return "batch";
    case 'u':
        return job->user;
    case 'x':
        return job->name;
    default:
        return NULL;
    }
}

static const char *expand(struct arena *arena, const struct found_job *job, const char *pattern)
{
    struct buffer path = {0};

    if (*pattern != '/' && job->folder)
        buffer_printf(&path, "%s/", job->folder);
    if (strchr(pattern, '\\')) { /* it turns all patterns off */
        buffer_add_text(&path, text_replace(arena, pattern, "\\", ""));
        return buffer_finish(&path, arena);
    }
    for (const char *at = pattern; *at; at++) {
        const char *letter = at + 1, *value = NULL;
        int64_t width = 0;

        if (*at == '%') {
            digits_scan(&letter, &width);
            value = pattern_value(arena, job, *letter);
        }
        if (!value) {
            buffer_add_char(&path, *at);
            continue;
        }
        for (size_t n = strlen(value);
             strchr("AabJjnt", *letter) && (int64_t)n < MIN(width, WIDEST_NUMBER); n++)
            buffer_add_char(&path, '0');
        buffer_add_text(&path, value);
        at = letter;
    }
    return buffer_finish(&path, arena);
}

/* From its command line, whose quotes are lost, and else from its script as that is today. */
static const char *launch_option(struct arena *arena, const struct found_job *job, const char *name)
{
    text_list words = text_split(arena, job->launch_line + strcspn(job->launch_line, " "), ' ');
    const char *script, *value;
    text_list options = sbatch_options_of(arena, &words, &script);
    struct error ignored;
    struct stat facts;
    char *text;

    if ((value = sbatch_option_value(&options, name)) || !script)
        return value;
    script = *script == '/' ? script : arena_printf(arena, "%s/%s", job->folder, script);
    if (stat(script, &facts) < 0 || !S_ISREG(facts.st_mode) ||
        facts.st_size > LONGEST_SCRIPT_BYTES || file_read(arena, script, &text, NULL, &ignored) < 0)
        return NULL;
    options = sbatch_dialect.find(arena, text);
    return sbatch_option_value(&options, name);
}

void sbatch_locate_output(struct arena *arena, struct found_job *job)
{
    const char *out = job->out_pattern, *errors = job->err_pattern, *line = job->launch_line;
    const char *program = line ? arena_strndup(arena, line, strcspn(line, " ")) : "";

    if (!out && line) {
        out = launch_option(arena, job, "output");
        errors = errors ? errors : launch_option(arena, job, "error");
    }
    if (!out && !text_ends(program, "srun") && !text_ends(program, "salloc"))
        out = strchr(job->status.id, '_') ? "slurm-%A_%a.out" : "slurm-%j.out";
    job->out_path = out ? expand(arena, job, out) : NULL;
    job->err_path = errors ? expand(arena, job, errors) : NULL;
}
