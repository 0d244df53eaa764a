/* What submit and batch read: HTCondor's event logs, sbatch's replies, shell lines, task lists,
 * job scripts, grids, patterns of file names, and jobs' output. */
#include "fuzz.h"

#include "base/text.h"
#include "commands/control/failure.h"
#include "commands/submit/check_command.h"
#include "commands/submit/grid.h"
#include "schedulers/condor/submit.h"
#include "schedulers/slurm/directives.h"
#include "schedulers/slurm/find_jobs.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/slurm/submit_sbatch.h"

#include <string.h>

enum { TASK_LIMIT = 1000 };

static void check_round_trip(struct arena *arena, const task_list *tasks)
{
    task_list again;

    if (task_list_parse(arena, task_list_format(arena, tasks, 0), TASK_LIMIT, &again) < 0 ||
        again.count != tasks->count ||
        memcmp(again.items, tasks->items, tasks->count * sizeof *tasks->items) != 0)
        BUG("a task list does not survive being written");
    task_list_describe(arena, tasks);
}

static void read_script(struct arena *arena, const char *text, bool is_foreign)
{
    text_list directives = sbatch_dialect.find(arena, text), extras = {0};
    struct job_request job = JOB_REQUEST_NONE;
    struct script_request asked = {&job, .is_foreign = is_foreign};
    struct error ignored;

    if (sbatch_dialect.apply(arena, &directives, &asked, &ignored) == 0 && job.gpus < 0)
        BUG("a script asks for fewer than no GPUs");
    sbatch_read_raw(arena, &job, &extras);
}

static void read_as_names_and_logs(struct arena *arena, const char *text)
{
    struct found_job job = {TASK_STATUS_NONE, "7", "name", "user", .out_pattern = text};
    text_list lines = text_split(arena, text, '\n');
    struct commands commands = {0};
    struct grid grid = {0};
    struct error ignored;

    job.status.id = job.status.source_id = "7_1";
    sbatch_locate_output(arena, &job);
    failure_of(arena, &slurm_submitter, &job.status, &lines, &lines);
    *VECTOR_PUSH(arena, commands.lines) = text;
    if (lines.count && grid_read(arena, &(text_list){lines.items, 1, 1}, &grid, &ignored) == 0 &&
        grid.axes.items[0].values.count < TASK_LIMIT)
        grid_expand(arena, &grid, &(text_list){0}, &commands, &ignored);
}

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    text_list words = command_plain_words(arena, text);
    struct task_status status = TASK_STATUS_NONE;
    struct batch_part part = {0};
    task_list tasks;

    (void)length;
    read_script(arena, text, false);
    read_script(arena, text, true);
    read_as_names_and_logs(arena, text);
    if (words.count)
        command_script(&words);
    if (task_list_parse(arena, text, TASK_LIMIT, &tasks) == 0)
        check_round_trip(arena, &tasks);
    if (sbatch_read_reply(arena, text, &part) == 0 &&
        (!*part.job_id || part.job_id[strspn(part.job_id, "0123456789")]))
        BUG("a job's id is not a number");
    condor_read_log(arena, text, &status);
    if (known_or(status.exit_code, 0) < 0 ||
        (text_equal(status.state, "COMPLETED") && status.exit_code != 0))
        BUG("an exit code is impossible");
}
