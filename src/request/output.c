#include "request/output.h"

#include "base/inputs_seen.h"
#include "base/text.h"
#include "base/utf8.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* A command may give --csv another meaning. */
static bool is_shorthand_on(const struct args *args, const char *name)
{
    const struct param *param = args_find(args, name);

    return param && param->type == PARAM_SWITCH && args_switch(args, name);
}

int output_renderer(const struct args *args, const struct renderer **renderer, struct error *err)
{
    static const char *const shorthands[] = {"json", "csv"};
    const char *format = args_text(args, "format"), *path = args_text(args, "output");

    for (size_t i = 0; i < ARRAY_LEN(shorthands); i++) {
        if (!is_shorthand_on(args, shorthands[i]))
            continue;
        if (format && !text_equal(format, shorthands[i]))
            return error_usage(err, "--%s cannot go with the format %s", shorthands[i], format);
        format = shorthands[i];
    }
    if (format) {
        *renderer = renderer_named(format);
        return *renderer ? 0 : error_usage(err, "there is no format '%s'", format);
    }
    if (path && renderer_check_ending(path, err) < 0)
        return -1;
    *renderer = path ? renderer_for_file(path) : NULL;
    if (!*renderer)
        *renderer = &terminal_renderer;
    return 0;
}

static size_t size_from(const char *variable, size_t fallback)
{
    const char *text = getenv(variable);
    int64_t size;

    return text && integer_parse(text, &size) == 0 && size > 0 && size < UINT16_MAX ? (size_t)size
                                                                                    : fallback;
}

static void describe_terminal(struct render_options *options)
{
    const char *no_colour = getenv("NO_COLOR");
    struct winsize size = {0};

    if (isatty(STDOUT_FILENO)) {
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
        options->colour = !(no_colour && *no_colour) && !text_equal(getenv("TERM"), "dumb");
    }
    options->width = size_from("COLUMNS", size.ws_col);
    options->height = size_from("LINES", size.ws_row);
}

void output_message(struct arena *arena, const char *prefix, const char *text)
{
    fprintf(stderr, "%s%s\n", prefix, utf8_clean(arena, text));
}

int output_finish(struct error *err)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    return error_output(err);
}

int output_to_person(const struct document *doc, struct error *err)
{
    struct render_options options = {0};

    describe_terminal(&options);
    return terminal_renderer.render(doc, &options, stderr, err);
}

int output_to_file(const char *path, const struct renderer *renderer, const struct document *doc,
                   const struct render_options *options, struct error *err)
{
    struct atomic_file file;

    if (output_file_open(doc->arena, &file, path, 0666, err) < 0)
        return -1;
    if (renderer->render(doc, options, file.stream, err) == 0)
        return atomic_file_commit(&file, err);
    atomic_file_abandon(&file);
    return -1;
}

int output_document(const struct args *args, const struct document *doc, struct error *err)
{
    struct render_options options = {.ascii = args_switch(args, "ascii")};
    const char *path = args_text(args, "output");
    const struct renderer *renderer;

    if (output_renderer(args, &renderer, err) < 0)
        return -1;
    if (path && !text_equal(path, "-")) {
        if (output_to_file(path, renderer, doc, &options, err) < 0)
            return -1;
    } else {
        describe_terminal(&options);
        if (renderer->render(doc, &options, stdout, err) < 0 || output_finish(err) < 0)
            return -1;
    }
    VECTOR_EACH (note, doc->notes)
        output_message(doc->arena, "note: ", *note);
    return 0;
}
