#include "measure/ear/eacct.h"

#include "base/file.h"
#include "base/process.h"
#include "measure/ear/ear_reader.h"

#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

enum { TIMEOUT_S = 300, JOBS_AT_ONCE = 8 };

struct call {
    struct eacct_query *query;
    enum record_kind kind;
    const char *path;
    const char *argv[7];
    struct process process;
};

/* eacct appends, and writes a header only into a file that it creates: the name must be new. */
static void prepare(struct arena *arena, struct call *call, const char *folder, size_t number)
{
    const char *id = profile_id(arena, call->query->job, call->query->step);
    bool loops = call->kind == RECORD_SAMPLE;

    call->path = arena_printf(arena, "%s/%zu-%s.csv", folder, number, loops ? "loops" : "apps");
    memcpy(call->argv, WORDS("eacct", "-j", id, loops ? "-r" : "-l", "-c", call->path),
           sizeof(call->argv));
    call->process.argv = call->argv;
}

/* Up to EAR 5.0 on standard output with exit status 0; later on standard error with 1. */
static bool found_nothing(const struct process *process)
{
    static const char *const messages[] = {"No jobs found", "No loops retrieved"};

    for (size_t i = 0; i < ARRAY_LEN(messages); i++) {
        if (strstr(process->out, messages[i]) || strstr(process->errors, messages[i]))
            return true;
    }
    return false;
}

static int read_answer(struct profile_set *set, const struct call *call, struct error *err)
{
    const char *name =
        arena_printf(set->arena, "the answer of 'eacct -j %s %s'", call->argv[2], call->argv[3]);
    struct input *input;
    struct stat status;

    if (found_nothing(&call->process))
        return 0;
    if (call->process.failure)
        return error_set(err, "%s", call->process.failure);
    if (stat(call->path, &status) < 0)
        return error_set(err, "eacct could not write %s; is TMPDIR full?", call->path);
    if (!status.st_size)
        return 0;
    if (input_open(set->arena, call->path, &input, err) < 0)
        return -1;
    return ear_read(set, input, name, err);
}

static void run_calls(struct profile_set *set, struct call *calls, size_t count)
{
    struct process **processes = ARENA_ARRAY(set->arena, struct process *, count);

    for (size_t i = 0; i < count; i++)
        processes[i] = &calls[i].process;
    process_run_all(set->arena, processes, count, TIMEOUT_S);
    for (struct call *call = calls; call < calls + count; call++) {
        struct error err = {0};

        if (read_answer(set, call, &err) < 0 && !call->query->failure)
            call->query->failure = arena_strdup(set->arena, err.text);
    }
}

int eacct_fetch(struct profile_set *set, struct eacct_query *queries, size_t count,
                struct error *err)
{
    size_t call_count = count * RECORD_KINDS, at_once = (size_t)JOBS_AT_ONCE * RECORD_KINDS;
    struct call *calls = ARENA_ARRAY(set->arena, struct call, call_count);
    const char *folder;

    if (!program_find(set->arena, "eacct"))
        return error_missing(err,
                             "eacct is not on PATH: try 'module load ear', or name saved files "
                             "with -c; a job is recorded if its script has '#SBATCH --ear=on', "
                             "'#SBATCH --ear-policy=monitoring' and 'export EARL_REPORT_LOOPS=1'");
    if (folder_temporary(set->arena, NULL, &folder, err) < 0)
        return -1;
    for (size_t i = 0; i < call_count; i++) {
        calls[i] = (struct call){&queries[i / RECORD_KINDS], (enum record_kind)(i % RECORD_KINDS)};
        prepare(set->arena, &calls[i], folder, i);
    }
    for (size_t first = 0; first < call_count; first += at_once)
        run_calls(set, calls + first, MIN(at_once, call_count - first));
    return 0;
}
