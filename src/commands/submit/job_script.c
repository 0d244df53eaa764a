#include "commands/submit/job_script.h"

#include "base/text.h"
#include "commands/submit/batch_file.h"
#include "commands/submit/check_command.h"

#include <sys/stat.h>

enum { HEAD_BYTES = 1 << 16 };

/* The file that a shell line runs, as in "./job.sbatch" or "bash job.sbatch"; or NULL. */
static const char *script_of(struct arena *arena, const char *line)
{
    text_list words = command_plain_words(arena, line);

    if (words.count > 1 && text_in_list("bash,sh,zsh,/bin/bash,/bin/sh", words.items[0]))
        return words.items[1];
    return words.count && strchr(words.items[0], '/') ? words.items[0] : NULL;
}

static const char *head_of(struct arena *arena, const char *path)
{
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "re") : NULL;
    char head[HEAD_BYTES];
    size_t length = file ? fread(head, 1, sizeof(head), file) : 0;

    if (file)
        fclose(file);
    return arena_strndup(arena, length ? head : "", length);
}

/* In the submitter's own dialect, or else in any. Empty if it has none. */
static text_list directives_of(struct arena *arena, const struct submitter *submitter,
                               const char *path, const struct script_dialect **dialect)
{
    const char *head = head_of(arena, path);
    text_list found = {0};

    for (const struct scheduler *const *each = schedulers; *each && !found.count; each++) {
        const struct script_dialect *theirs = (*each)->submitter->dialect;

        if (theirs && (!submitter->dialect || theirs == submitter->dialect) &&
            (found = theirs->find(arena, head)).count)
            *dialect = theirs;
    }
    return found;
}

static int repeat_for_array(struct arena *arena, const struct script_request *asked,
                            struct commands *commands, struct error *err)
{
    const struct commands plain = *commands;

    if (asked->array.count * plain.lines.count > BATCH_MOST_TASKS)
        return error_set(err, "its array makes more than %d tasks", BATCH_MOST_TASKS);
    *commands = (struct commands){.path = plain.path};
    for (size_t i = 0; i < plain.lines.count; i++) {
        VECTOR_EACH (settings, asked->array) {
            *VECTOR_PUSH(arena, commands->lines) =
                arena_printf(arena, "%s %s", *settings, plain.lines.items[i]);
            if (plain.path)
                *VECTOR_PUSH(arena, commands->numbers) = plain.numbers.items[i];
        }
    }
    return 0;
}

int job_script_apply(const struct request *request, const struct submitter *submitter,
                     struct commands *commands, struct job_request *job, const char **name,
                     struct document *doc, struct error *err)
{
    struct arena *arena = request->arena;
    struct script_request asked = {job, .lacks = submitter->lacks};
    const struct script_dialect *dialect = NULL;
    text_list directives = {0}, given = {0};
    const char *path = NULL;
    struct map seen = {0};

    for (size_t i = 0; i < commands->lines.count; i++) {
        const char *const *line = &commands->lines.items[i];
        const char *script = i && *line == line[-1] ? NULL : script_of(arena, *line);
        text_list found = {0};

        if (script && map_add(arena, &seen, script))
            found = directives_of(arena, submitter, script, &dialect);
        if (found.count && path &&
            !text_equal(text_join(arena, &found, " "), text_join(arena, &directives, " ")))
            return error_set(err,
                             "'%s' and '%s' have different %s lines, and a batch has one request; "
                             "submit them apart",
                             path, script, dialect->mark);
        if (found.count) {
            path = script;
            directives = found;
        }
    }
    if (!path)
        return 0;
    VECTOR_EACH (arg, request->args.given)
        *VECTOR_PUSH(arena, given) = arg->param->name;
    asked.decided = text_join(arena, &given, ",");
    asked.is_foreign = dialect != submitter->dialect;
    if (dialect->apply(arena, &directives, &asked, err) < 0 ||
        (asked.array.count && repeat_for_array(arena, &asked, commands, err) < 0))
        return error_prefix(err, "%s", path);
    *name = asked.name;
    if (asked.unhonoured.count)
        document_note(doc, "%s cannot honour these %s lines of '%s', so they are left out: %s.",
                      submitter->title, dialect->mark, path,
                      text_join(arena, &asked.unhonoured, " "));
    if (asked.names_output)
        document_note(doc,
                      "The output goes to the batch's folder, not where '%s' says; 'muster logs' "
                      "shows it.",
                      path);
    return 0;
}
