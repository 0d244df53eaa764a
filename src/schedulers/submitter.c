#include "schedulers/submitter.h"

#include "base/text.h"

#include <string.h>

void submission_note(struct submission *submission, const char *format, ...)
{
    struct arena *arena = submission->runner->arena;
    va_list args;

    va_start(args, format);
    *VECTOR_PUSH(arena, submission->notes) = arena_vprintf(arena, format, args);
    va_end(args);
}

const char *submitter_describe_request(struct arena *arena, const struct submitter *submitter,
                                       const struct job_request *job)
{
    struct job_request real = *job;
    text_list extras = {0};
    const char *fields;

    if (submitter->read_raw)
        submitter->read_raw(arena, &real, &extras);
    fields = job_request_describe(arena, &real);
    return arena_printf(arena, "%s%s%s", fields, *fields && extras.count ? ", " : "",
                        text_join(arena, &extras, ", "));
}

const char *const *argv_finish(struct arena *arena, text_list *words)
{
    *VECTOR_PUSH(arena, *words) = NULL;
    return words->items;
}

enum part_outcome part_outcome_of(const struct process *process, const char *const *doubts,
                                  struct error *err)
{
    if (!process->failure) {
        error_set(err, "%s gave no job id, but '%.200s'", process->argv[0],
                  text_trim(process->out));
        return PART_UNKNOWN;
    }
    error_set(err, "%s", process->failure);
    if (process->exit_status < 0)
        return text_starts(process->failure, "cannot run") ? PART_REFUSED : PART_UNKNOWN;
    for (; *doubts; doubts++) {
        if (strcasestr(process->errors, *doubts))
            return PART_UNKNOWN;
    }
    return PART_REFUSED;
}

void submission_relay(struct submission *submission, const struct process *process)
{
    text_list lines = text_split(submission->runner->arena, process->errors, '\n');

    VECTOR_EACH (line, lines)
        submission_note(submission, "%s", *line);
}
