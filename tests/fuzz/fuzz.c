#include "fuzz.h"

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/options.h"
#include "document/render.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool has_locale;
    struct arena *arena = arena_create();
    /* Not from the arena, so that the sanitizer sees a read beyond its end. */
    char *text = memory_resize(NULL, size + 1);

    if (!has_locale)
        utf8_use_locale();
    has_locale = true;
    if (size)
        memcpy(text, data, size);
    text[size] = '\0';
    fuzz_one(arena, text, size);
    arena_destroy(arena);
    free(text);
    return 0;
}

const char *fuzz_folder(struct arena *arena)
{
    const char *folder;
    struct error err;

    if (folder_temporary(arena, access("/dev/shm", W_OK) == 0 ? "/dev/shm" : NULL, &folder, &err) <
        0)
        BUG("%s", err.text);
    return folder;
}

void fuzz_show(struct arena *arena, const text_list *line, const struct snapshot *snapshot)
{
    static const struct config no_config;
    const struct command *command;
    text_list words = *line;
    struct request request;
    struct document *doc;
    const char *family;
    struct error err;
    FILE *nowhere;

    if (options_find_command(arena, &words, &command, &family, &err) < 0 || !command)
        BUG("there is no command '%s'", line->items[0]);
    request_init(&request, arena, command);
    request.config = &no_config;
    request.snapshot = snapshot;
    request.caller = "heron";
    if (options_parse(&request.args, &words, &err) < 0)
        BUG("%s", err.text);
    if (request_answer(&request, &doc, &err) < 0)
        return;
    nowhere = fopen("/dev/null", "we");
    json_renderer.render(doc, &(struct render_options){0}, nowhere, &err);
    terminal_renderer.render(doc, &(struct render_options){.width = 80, .height = 24}, nowhere,
                             &err);
    fclose(nowhere);
}

void fuzz_show_snapshot(struct arena *arena, const struct snapshot *snapshot)
{
    static const char *const lines[] = {"who", "who --by gpu-type", "nodes", "status",
                                        "why --all-users"};

    for (size_t i = 0; i < ARRAY_LEN(lines); i++) {
        text_list words = text_split(arena, lines[i], ' ');

        fuzz_show(arena, &words, snapshot);
    }
}

static int add(struct run_sink *sink, const struct run *run, struct error *err)
{
    (void)sink, (void)err;
    if (!run->id || !strlen(run->id) || run->tasks < 1 || known_or(run->elapsed_s, 0) < 0 ||
        known_or(run->gpus, 0) < 0)
        BUG("a reader passed on an impossible run");
    return 0;
}

static int reject(struct run_sink *sink, int64_t line, const char *record, const char *cause,
                  struct error *err)
{
    (void)sink, (void)line, (void)record, (void)err;
    if (!strlen(cause))
        BUG("a record was rejected without a cause");
    return 0;
}

static void note(struct run_sink *sink, const char *sentence)
{
    (void)sink;
    if (!text_ends(sentence, "."))
        BUG("a note is not a sentence");
}

struct run_sink fuzz_sink = {.add = add, .reject = reject, .note = note};
