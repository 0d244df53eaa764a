#include "commands/submit/commands_file.h"

#include "base/input.h"
#include "base/text.h"

#include <string.h>

#define MOST_BYTES (64 * MIB)
enum { MOST_COMMANDS = 1000000 };
#define UTF8_MARK "\xEF\xBB\xBF"

static bool is_continued(const char *line)
{
    size_t length = strlen(line), backslashes = 0;

    while (backslashes < length && line[length - backslashes - 1] == '\\')
        backslashes++;
    return backslashes % 2;
}

static int add_line(struct arena *arena, struct commands *commands, const char *line,
                    int64_t number, struct error *err)
{
    const char *trimmed;

    /* Files that were joined have a mark on later lines too. */
    if (text_starts(line, UTF8_MARK))
        line += strlen(UTF8_MARK);
    line += strspn(line, " \t\f");
    if (!*line || *line == '#')
        return 0;
    if (commands->lines.count == MOST_COMMANDS)
        return error_set(err, "'%s' has more than the limit of %d commands", commands->path,
                         MOST_COMMANDS);
    if (is_continued(line))
        return error_set(err, "%s line %lld ends in '\\', but each line is a job of its own",
                         commands->path, (long long)number);
    trimmed = text_trim(arena_strdup(arena, line));
    *VECTOR_PUSH(arena, commands->lines) =
        is_continued(trimmed) ? arena_strdup(arena, line) : trimmed;
    *VECTOR_PUSH(arena, commands->numbers) = number;
    return 0;
}

int commands_read(struct arena *arena, const char *path, struct commands *commands,
                  struct error *err)
{
    struct input *input;
    size_t length;
    char *line;
    int more;

    if (input_open_within(arena, path, MOST_BYTES, &input, err) < 0)
        return -1;
    *commands = (struct commands){.path = input_name(input)};
    while ((more = input_line(input, &line, &length, err)) > 0) {
        if (strlen(line) != length)
            return error_set(err, "'%s' is not a text file of commands", commands->path);
        if (add_line(arena, commands, line, input_line_number(input), err) < 0)
            return -1;
    }
    if (more < 0)
        return error_prefix(err, "%s", commands->path);
    return commands->lines.count ? 0 : error_set(err, "'%s' has no commands", commands->path);
}
