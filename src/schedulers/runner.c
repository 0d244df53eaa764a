#include "schedulers/runner.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "schedulers/separators.h"

#include <stdlib.h>

enum { DEFAULT_TIMEOUT_S = 30, HTTP_OK = 200 };

const struct config_key scheduler_config_keys[] = {
    {"scheduler.name", CONFIG_TEXT, "the scheduler to use, as --scheduler does"},
    {"scheduler.timeout", CONFIG_DURATION, "how long to wait for an answer (30s)"},
    {0},
};

void runner_init(struct runner *runner, struct arena *arena, const struct config *config,
                 int64_t now)
{
    *runner = (struct runner){
        .arena = arena,
        .config = config,
        .timeout_s = (double)config_integer(config, "scheduler.timeout", DEFAULT_TIMEOUT_S),
        .now = now,
    };
}

static long replayed_status(struct runner *runner, const struct call *call)
{
    const char *path = arena_printf(runner->arena, "%s/%s.status", runner->replay_dir, call->label);
    struct error ignored;
    char *text;

    return file_read(runner->arena, path, &text, NULL, &ignored) < 0 ? HTTP_OK
                                                                     : strtol(text, NULL, 10);
}

static void replay(struct runner *runner, struct call *call)
{
    struct arena *arena = runner->arena;
    struct process *process = &call->process;
    const char *failure_path = arena_printf(arena, "%s/%s.err", runner->replay_dir, call->label);
    const char *out_path = arena_printf(arena, "%s/%s.out", runner->replay_dir, call->label);
    const char *errors_path = arena_printf(arena, "%s/%s.stderr", runner->replay_dir, call->label);
    struct error err;
    char *failure;

    if (file_read(arena, errors_path, &process->errors, NULL, &err) < 0)
        process->errors = arena_strdup(arena, "");
    process->failure = NULL;
    if (file_read_within(arena, out_path, PROCESS_MOST_OUTPUT_BYTES, &process->out,
                         &process->out_length, &err) < 0)
        process->failure = arena_strdup(arena, err.text);
    if (file_read(arena, failure_path, &failure, NULL, &err) == 0)
        process->failure = text_trim(failure);
    process->exit_status = process->failure ? 1 : 0;
    if (!process->out)
        process->out = arena_strdup(arena, "");
    if (call->http)
        call->http->status = process->failure ? 0 : replayed_status(runner, call);
}

static bool is_control(char c)
{
    return c > 0 && c < ' ';
}

/* Spells control bytes as bash would take them, so that the word can be shown and pasted. */
static const char *shown_word(struct arena *arena, const char *word)
{
    struct buffer shown = {0};
    const char *c = word;

    while (*c && !is_control(*c))
        c++;
    if (!*c)
        return shell_quote(arena, word);
    buffer_add_text(&shown, "$'");
    for (c = word; *c; c++) {
        if (is_control(*c) || *c == '\'' || *c == '\\')
            buffer_printf(&shown, "\\x%02x", (unsigned)*c);
        else
            buffer_add_char(&shown, *c);
    }
    buffer_add_char(&shown, '\'');
    return buffer_finish(&shown, arena);
}

static const char *command_line(struct arena *arena, const char *const *argv)
{
    text_list words = {0};

    for (; *argv; argv++)
        *VECTOR_PUSH(arena, words) = shown_word(arena, *argv);
    return text_join(arena, &words, " ");
}

static const char *call_line(struct arena *arena, const struct call *call)
{
    if (!call->http)
        return command_line(arena, call->process.argv);
    return arena_printf(arena, "%s %s", call->http->json_body ? "POST" : "GET", call->http->url);
}

static void make_calls(struct runner *runner, struct call *const *calls, size_t count)
{
    VECTOR(struct process *) processes = {0};
    VECTOR(struct http_request *) requests = {0};
    const char *const **plain_argv = ARENA_ARRAY(runner->arena, const char *const *, count);
    struct untagging *untaggings = ARENA_ARRAY(runner->arena, struct untagging, count);
    const char *tag = separators_new_tag(runner->arena);

    for (size_t i = 0; i < count; i++) {
        plain_argv[i] = calls[i]->process.argv;
        if (calls[i]->has_separators) {
            untaggings[i].tag = tag;
            calls[i]->process.argv = separators_tag(runner->arena, plain_argv[i], tag);
            calls[i]->process.filter = separators_untag;
            calls[i]->process.filter_context = &untaggings[i];
        }
        if (calls[i]->http)
            *VECTOR_PUSH(runner->arena, requests) = calls[i]->http;
        else
            *VECTOR_PUSH(runner->arena, processes) = &calls[i]->process;
    }
    if (processes.count)
        process_run_all(runner->arena, processes.items, processes.count, runner->timeout_s);
    if (requests.count)
        http_run_all(runner->arena, requests.items, requests.count, runner->timeout_s);
    for (size_t i = 0; i < count; i++) {
        const struct http_request *http = calls[i]->http;

        calls[i]->process.argv = plain_argv[i];
        if (http)
            calls[i]->process = (struct process){
                .out = http->body,
                .out_length = http->body_length,
                .errors = arena_strdup(runner->arena, ""),
                .seconds = http->seconds,
                .failure = http->failure,
            };
    }
}

int runner_run(struct runner *runner, struct call *const *calls, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (runner->cluster)
            runner->clusters->aim(runner, &calls[i]->process);
        *VECTOR_PUSH(runner->arena, runner->commands) = call_line(runner->arena, calls[i]);
        if (runner->replay_dir)
            replay(runner, calls[i]);
    }
    if (!runner->replay_dir)
        make_calls(runner, calls, count);
    for (size_t i = 0; runner->cluster && i < count; i++)
        runner->clusters->tidy(&calls[i]->process);
    for (size_t i = 0; runner->observe && i < count; i++) {
        if (runner->observe(runner, calls[i], err) < 0)
            return -1;
    }
    for (size_t i = 0; i < count; i++) {
        if (calls[i]->process.failure && !calls[i]->optional)
            return error_set(err, "%s", calls[i]->process.failure);
    }
    return 0;
}
