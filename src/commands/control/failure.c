#include "commands/control/failure.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/utf8.h"
#include "commands/control/log_file.h"
#include "commands/submit/status.h"

#include <ctype.h>

enum { READ_LINES = 300, NEAR_LINES = 8, LINE_WIDTH = 240, SHOWN_GROUPS = 5, NAMED_JOBS = 6 };
enum { KILLED_EXIT_CODE = 137 };

static const struct column columns[] = {
    {"cause", COLUMN_TEXT, 0,
     "gpu_memory, memory, time, module, file, disk, node, killed or other"},
    {"count", COLUMN_COUNT, 0, "how many failed so"},
    {"which", COLUMN_TEXT, COLUMN_PROSE, "their numbers in the batch, or else their ids"},
    {"message", COLUMN_TEXT, COLUMN_PROSE, "the most telling line of the first"},
    {"next_step", COLUMN_TEXT, COLUMN_PROSE, "what to try"},
};

/* The first that fits a line counts. */
static const struct kind {
    const char *cause, *states, *what, *next_step;
    const char *const *signs;
} kinds[] = {
    {"gpu_memory", NULL, "ran out of GPU memory",
     "Use a smaller batch size, or ask for a larger GPU with --gpu-mem; more --mem will not help.",
     WORDS("CUDA out of memory", "CUDA error: out of memory", "HIP out of memory",
           "CUDA_ERROR_OUT_OF_MEMORY", "cudaErrorMemoryAllocation", "CUBLAS_STATUS_ALLOC_FAILED",
           "cuda.OutOfMemoryError", "torch.OutOfMemoryError", "RESOURCE_EXHAUSTED: Out of memory",
           "OOM when allocating tensor")},
    {"memory", "OUT_OF_MEMORY", "ran out of memory",
     "Ask for more with --mem, or hold less at once, such as with fewer loader workers.",
     WORDS(" MemoryError", "._ArrayMemoryError", "std::bad_alloc", "Cannot allocate memory",
           "can't allocate memory")},
    {"time", "TIMEOUT,DEADLINE", "ran out of time",
     "Ask for more with --time, or save checkpoints and submit with --resume.",
     WORDS("the task ran out of time")},
    {"disk", NULL, "found the disk full",
     "Free some space, or write elsewhere; 'df -h .' and 'quota -s' show what is left.",
     WORDS("No space left on device", "Disk quota exceeded")},
    {"module", NULL, "could not find a module or library",
     "Install it, or name the environment that has it with --venv or --conda.",
     WORDS("ModuleNotFoundError", "No module named", "cannot open shared object file",
           "Unable to locate a modulefile", "module(s) are unknown", "there is no package called",
           "muster: cannot activate")},
    {"file", NULL, "could not find a file or program",
     "Check the path: it must exist on the node, and a relative one starts where the job runs.",
     WORDS("FileNotFoundError", "No such file or directory", "command not found")},
    {"node", "NODE_FAIL,BOOT_FAIL", "lost a node or GPU",
     "That is not the job's fault: submit it again, and tell the staff if it recurs on that node.",
     WORDS("uncorrectable ECC error", "fallen off the bus")},
};

static const struct kind *kind_of_line(struct arena *arena, const struct submitter *submitter,
                                       const char *line)
{
    const char *padded = arena_printf(arena, " %s", line);
    const char *state =
        submitter->read_last_words ? submitter->read_last_words(padded, &(int64_t){0}) : NULL;

    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        if (text_in_list(kinds[i].states, state))
            return &kinds[i];
        for (const char *const *sign = kinds[i].signs; *sign; sign++) {
            if (strstr(padded, *sign))
                return &kinds[i];
        }
    }
    return NULL;
}

/* "ValueError: ...", also after a rank's "[rank0]: ". A launcher's own only repeats that one
 * failed. */
static bool is_exception(struct arena *arena, const char *line)
{
    const char *start = *line == '[' && strstr(line, "]: ") ? strstr(line, "]: ") + 3 : line;
    const char *name = arena_strndup(arena, start, strcspn(start, ": "));

    return start[strlen(name)] != ' ' && !text_ends(name, "ChildFailedError") &&
           !text_ends(name, "CalledProcessError") &&
           (text_ends(name, "Error") || text_ends(name, "Exception"));
}

/* Counts from 1; 0 for none. A sign far from the end may have been a mere warning. */
static size_t telling_line(struct arena *arena, const struct submitter *submitter,
                           const text_list *lines)
{
    for (size_t at = lines->count; at; at--) {
        const char *line = lines->items[at - 1];

        if (text_starts(line, "muster: resuming"))
            break;
        if (is_exception(arena, line) ||
            (lines->count - at < NEAR_LINES && !strcasestr(line, "warning") &&
             kind_of_line(arena, submitter, line)))
            return at;
    }
    return 0;
}

static void add_line(struct arena *arena, const char *line, text_list *lines)
{
    *VECTOR_PUSH(arena, *lines) = utf8_shorten(arena, line + strspn(line, " "), LINE_WIDTH, true);
}

/* With the place in the code, if a traceback gives one. */
static text_list lines_at(struct arena *arena, const text_list *lines, size_t at)
{
    text_list chosen = {0};

    for (size_t before = at - 1;
         before && at - before < NEAR_LINES / 2 + 1 && is_exception(arena, lines->items[at - 1]);
         before--) {
        if (strstr(lines->items[before - 1], "File \"")) {
            add_line(arena, lines->items[before - 1], &chosen);
            break;
        }
    }
    add_line(arena, lines->items[at - 1], &chosen);
    return chosen;
}

static text_list last_lines(struct arena *arena, const struct submitter *submitter,
                            const text_list *lines)
{
    text_list chosen = {0};
    size_t end = lines->count;

    while (end > 1 && submitter->launcher_mark &&
           text_starts(lines->items[end - 1], submitter->launcher_mark))
        end--;
    for (size_t i = end > 3 ? end - 3 : 0; i < end; i++)
        add_line(arena, lines->items[i], &chosen);
    return chosen;
}

struct failure failure_of(struct arena *arena, const struct submitter *submitter,
                          const struct task_status *status, const text_list *errors,
                          const text_list *output)
{
    const text_list *lines = telling_line(arena, submitter, errors) ||
                                     (errors->count && !telling_line(arena, submitter, output))
                                 ? errors
                                 : output;
    size_t at = telling_line(arena, submitter, lines);
    const struct kind *kind = at ? kind_of_line(arena, submitter, lines->items[at - 1]) : NULL;
    struct failure failure = {"other", "failed", NULL,
                              at ? lines_at(arena, lines, at)
                                 : last_lines(arena, submitter, lines)};

    /* The scheduler knows best why it ended a job. */
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        if (text_in_list(kinds[i].states, status->state) && kind != &kinds[i]) {
            kind = &kinds[i];
            failure.lines = last_lines(arena, submitter, errors->count ? errors : output);
        }
    }
    if (kind)
        return (struct failure){kind->cause, kind->what, kind->next_step, failure.lines};
    if (!at && status->exit_code == KILLED_EXIT_CODE)
        return (struct failure){
            "killed", "got SIGKILL",
            "That is most often for using too much memory; try more with --mem.", failure.lines};
    if (text_equal(status->state, "PREEMPTED"))
        return (struct failure){"other", "had to give way to another job",
                                "Save checkpoints, and submit with --resume.", failure.lines};
    if (status->exit_code > 0)
        failure.what =
            arena_printf(arena, "failed with exit code %lld", (long long)status->exit_code);
    return failure;
}

struct group {
    struct failure failure;
    task_list numbers;
    text_list ids;
    size_t order;
};

/* Other failures are alike if their messages differ only in figures. */
static const char *key_of(struct arena *arena, const struct failure *failure)
{
    struct buffer key = {0};

    buffer_add_text(&key, failure->what);
    if (failure->lines.count && text_in_list("other,module,file", failure->cause)) {
        for (const char *c = failure->lines.items[failure->lines.count - 1]; *c; c++) {
            if (!isdigit((unsigned char)*c) && *c != '.')
                buffer_add_char(&key, *c);
        }
    }
    return buffer_finish(&key, arena);
}

static int largest_first(const void *left, const void *right)
{
    const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;
    int order = integer_compare((int64_t)b->ids.count, (int64_t)a->ids.count);

    return order ? order : integer_compare((int64_t)a->order, (int64_t)b->order);
}

struct table *failures_table(struct arena *arena)
{
    struct table *table = table_create(arena, "failures", columns, ARRAY_LEN(columns));

    table->detail = true;
    return table;
}

static void tell(const struct group *group, bool alone, struct document *doc)
{
    struct arena *arena = doc->arena;
    text_list ids = {group->ids.items,
                     group->ids.count > NAMED_JOBS ? NAMED_JOBS : group->ids.count, 0};
    const char *subject =
        alone ? "it"
        : group->numbers.count
            ? task_list_describe(arena, &group->numbers)
            : arena_printf(arena, "job%s %s%s", text_plural((long long)ids.count),
                           text_join(arena, &ids, ", "),
                           ids.count < group->ids.count
                               ? arena_printf(arena, ", ... (%zu in all)", group->ids.count)
                               : "");
    const struct failure *failure = &group->failure;

    document_text(doc, "%c%s %s%s", toupper((unsigned char)*subject), subject + 1, failure->what,
                  failure->lines.count ? ":" : ".");
    if (failure->lines.count)
        document_code(doc, text_join(arena, &failure->lines, "\n"));
    if (failure->next_step)
        document_bullet(doc, "%s", failure->next_step);
}

/* Thousands of logs pass through SCRATCH. */
static struct failure read_failure(struct arena *arena, struct arena *scratch,
                                   const struct submitter *submitter, const struct found_job *job)
{
    text_list errors = log_last_lines(scratch, job->err_path, READ_LINES);
    text_list output = log_last_lines(scratch, job->out_path, READ_LINES), lines = {0};
    struct failure failure = failure_of(scratch, submitter, &job->status, &errors, &output);

    VECTOR_EACH (line, failure.lines)
        *VECTOR_PUSH(arena, lines) = arena_strdup(arena, *line);
    failure.lines = lines;
    failure.what = arena_strdup(arena, failure.what);
    arena_reset(scratch);
    return failure;
}

void failures_report(const struct submitter *submitter, const found_list *jobs,
                     const task_list *numbers, struct document *doc, struct table *table)
{
    struct arena *arena = doc->arena, *scratch = arena_create();
    VECTOR(struct group *) groups = {0};
    struct map by_key = {0};

    for (size_t i = 0; i < jobs->count; i++) {
        const struct found_job *job = &jobs->items[i];
        struct failure failure;
        struct group **group;

        if (task_stage_of(&job->status) != STAGE_FAILED || job->is_unstarted ||
            text_in_list("CANCELLED,NOT_QUEUED", job->status.state))
            continue;
        failure = read_failure(arena, scratch, submitter, job);
        group = (struct group **)map_place(arena, &by_key, key_of(arena, &failure));
        if (!*group) {
            *VECTOR_PUSH(arena, groups) = *group = ARENA_NEW(arena, struct group);
            **group = (struct group){failure, .order = i};
        }
        *VECTOR_PUSH(arena, (*group)->ids) = job->status.id ? job->status.id : "?";
        if (numbers)
            *VECTOR_PUSH(arena, (*group)->numbers) = numbers->items[i];
    }
    arena_destroy(scratch);
    VECTOR_SORT(groups, largest_first);
    for (size_t i = 0; i < groups.count; i++) {
        const struct group *group = groups.items[i];
        const text_list *lines = &group->failure.lines;

        if (i < SHOWN_GROUPS)
            tell(group, jobs->count == 1, doc);
        table_put_text(table, group->failure.cause);
        table_put_integer(table, (int64_t)group->ids.count);
        table_put_text(table, numbers ? task_list_format(arena, &group->numbers, 0)
                                      : text_join(arena, &group->ids, ","));
        table_put_text(table, lines->count ? lines->items[lines->count - 1] : NULL);
        table_put_text(table, group->failure.next_step);
    }
    if (groups.count > SHOWN_GROUPS)
        document_text(doc, "... and %s; --table failures lists them all.",
                      count_of(arena, (int64_t)(groups.count - SHOWN_GROUPS), "more kind"));
}
