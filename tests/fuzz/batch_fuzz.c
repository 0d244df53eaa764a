/* What submit and batch read: HTCondor's event logs, sbatch's replies, shell lines, task lists. */
#include "fuzz.h"

#include "base/text.h"
#include "commands/submit/check_command.h"
#include "schedulers/condor/submit.h"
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

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    text_list words = command_plain_words(arena, text);
    struct task_status status = TASK_STATUS_NONE;
    struct batch_part part = {0};
    task_list tasks;

    (void)length;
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
