#include "commands/submit/grid.h"

#include "base/buffer.h"
#include "base/map.h"
#include "base/process.h"
#include "base/text.h"
#include "commands/submit/batch_file.h"
#include "commands/submit/scripts.h"

#include <stdlib.h>

static int too_many(struct error *err)
{
    return error_usage(err, "--grid makes more than %d tasks", BATCH_MOST_TASKS);
}

/* "1..5" stands for five values, and "08..10" keeps its width. */
static int add_values(struct arena *arena, const char *item, text_list *values, struct error *err)
{
    const char *at = item;
    int64_t first, last;
    int width = *item == '0' ? (int)strcspn(item, ".") : 1;

    if (digits_scan(&at, &first) < 0 || !(at = text_after(at, "..")) ||
        digits_scan(&at, &last) < 0 || *at) {
        *VECTOR_PUSH(arena, *values) = item;
        return 0;
    }
    if (llabs(last - first) + (int64_t)values->count >= BATCH_MOST_TASKS)
        return too_many(err);
    for (int64_t step = 0; step <= llabs(last - first); step++)
        *VECTOR_PUSH(arena, *values) = arena_printf(
            arena, "%0*lld", width, (long long)(last < first ? first - step : first + step));
    return 0;
}

static int read_values(struct arena *arena, const char *text, struct grid_axis *axis,
                       struct error *err)
{
    do {
        struct buffer item = {0};

        for (; *text && *text != ','; text++) {
            text += text_starts(text, "\\,");
            buffer_add_char(&item, *text);
        }
        if (!item.length)
            return error_usage(err, "--grid %s has an empty value", axis->name);
        if (add_values(arena, buffer_finish(&item, arena), &axis->values, err) < 0)
            return -1;
    } while (*text++);
    return 0;
}

int grid_read(struct arena *arena, const text_list *options, struct grid *grid, struct error *err)
{
    struct map names = {0};
    int64_t combinations = 1;

    VECTOR_EACH (option, *options) {
        size_t length = strspn(*option, SHELL_NAME_LETTERS "-.");
        struct grid_axis *axis = VECTOR_PUSH(arena, grid->axes);

        if (!length || (*option)[length] != '=')
            return error_usage(err, "--grid takes NAME=A,B,... or NAME=1..5, not '%s'", *option);
        axis->name = arena_strndup(arena, *option, length);
        if (!map_add(arena, &names, axis->name))
            return error_usage(err, "--grid %s is given twice", axis->name);
        if (read_values(arena, *option + length + 1, axis, err) < 0)
            return -1;
        combinations *= (int64_t)axis->values.count;
        if (combinations > BATCH_MOST_TASKS)
            return too_many(err);
    }
    return 0;
}

/* One task's values, on their way into its command. */
struct filling {
    struct arena *arena;
    const struct grid *grid;
    int64_t task, tasks;
    bool *used; /* for each axis */
};

/* Steps over a {NAME} at *AT, and gives its axis; else -1. The shell's ${NAME} is none. */
static int take_mark(const struct filling *filling, const char *start, const char **at)
{
    if (**at != '{' || (*at > start && (*at)[-1] == '$'))
        return -1;
    for (size_t i = 0; i < filling->grid->axes.count; i++) {
        const char *rest = text_after(*at + 1, filling->grid->axes.items[i].name);

        if (rest && *rest == '}') {
            *at = rest + 1;
            filling->used[i] = true;
            return (int)i;
        }
    }
    return -1;
}

static const char *value_of(const struct filling *filling, int axis)
{
    return grid_value(filling->grid, (size_t)axis, filling->task, filling->tasks);
}

static const char *fill_words(const struct filling *filling, const text_list *words)
{
    text_list filled = {0};

    VECTOR_EACH (word, *words) {
        struct buffer text = {0};

        for (const char *at = *word; *at;) {
            int axis = take_mark(filling, *word, &at);

            if (axis < 0)
                buffer_add_char(&text, *at++);
            else
                buffer_add_text(&text, value_of(filling, axis));
        }
        *VECTOR_PUSH(filling->arena, filled) = buffer_finish(&text, filling->arena);
    }
    return scripts_exact_command(filling->arena, filled);
}

/* A value that needs quoting goes in by a variable, so that bash never reads it as code, however
 * the quotes around it nest. */
static void add_to_line(const struct filling *filling, int axis, char quote,
                        struct buffer *settings, struct buffer *line)
{
    const char *value = value_of(filling, axis), *quoted = shell_quote(filling->arena, value);
    const char *before = quote == '"' ? "" : quote ? "'\"" : "\"";
    const char *after = quote == '"' ? "" : quote ? "\"'" : "\"";

    if (quoted == value) {
        buffer_add_text(line, value);
        return;
    }
    buffer_printf(settings, "grid%d=%s; ", axis, quoted);
    buffer_printf(line, "%s${grid%d}%s", before, axis, after);
}

static const char *fill_line(const struct filling *filling, const char *text)
{
    struct buffer settings = {0}, line = {0};
    char quote = 0;

    for (const char *at = text; *at;) {
        int axis = take_mark(filling, text, &at);

        if (axis >= 0) {
            add_to_line(filling, axis, quote, &settings, &line);
            continue;
        }
        if (*at == '\\' && quote != '\'' && at[1])
            buffer_add_char(&line, *at++);
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? 0 : *at;
        buffer_add_char(&line, *at++);
    }
    buffer_add_text(&settings, buffer_finish(&line, filling->arena));
    return buffer_finish(&settings, filling->arena);
}

int grid_expand(struct arena *arena, const struct grid *grid, const text_list *words,
                struct commands *commands, struct error *err)
{
    const struct commands plain = *commands;
    struct filling filling = {arena, grid, 0, (int64_t)plain.lines.count,
                              ARENA_ARRAY(arena, bool, grid->axes.count)};

    VECTOR_EACH (axis, grid->axes)
        filling.tasks *= (int64_t)axis->values.count;
    if (filling.tasks > BATCH_MOST_TASKS)
        return too_many(err);
    *commands = (struct commands){.path = plain.path};
    for (; filling.task < filling.tasks; filling.task++) {
        size_t line = (size_t)filling.task % plain.lines.count;
        const char *filled = words->count ? fill_words(&filling, words)
                                          : fill_line(&filling, plain.lines.items[line]);

        *VECTOR_PUSH(arena, commands->lines) = filled;
        if (plain.path)
            *VECTOR_PUSH(arena, commands->numbers) = plain.numbers.items[line];
    }
    for (size_t i = 0; i < grid->axes.count; i++) {
        if (!filling.used[i])
            return error_usage(err, "the command has no {%s} for --grid to fill in",
                               grid->axes.items[i].name);
    }
    return 0;
}
