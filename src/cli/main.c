#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/registry.h"
#include "request/output.h"
#include "request/output_guard.h"

#include <signal.h>
#include <time.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_WRONG_USAGE };

static bool asks_for(const text_list *words, const char *spellings)
{
    for (size_t i = 0; i < words->count && !text_equal(words->items[i], "--"); i++) {
        if (text_in_list(spellings, words->items[i]))
            return true;
    }
    return false;
}

static sighandler_t inherited_sigpipe, inherited_sigxfsz;

static int become_program(struct request *request, struct config *config, struct error *err)
{
    if (config_load(request->arena, args_text(&request->args, "config"),
                    config_key_tables(request->arena), config, err) < 0) {
        output_message(request->arena, "muster: going on without the configuration: ", err->text);
        *config = (struct config){0};
    }
    signal(SIGPIPE, inherited_sigpipe);
    signal(SIGXFSZ, inherited_sigxfsz);
    return request->command->run(request, err);
}

static int run_command(struct arena *arena, const struct command *command, const text_list *words,
                       struct error *err)
{
    struct config *config = ARENA_NEW(arena, struct config);
    const struct renderer *renderer;
    struct request request;
    struct document *doc;

    request_init(&request, arena, command);
    request.config = config;
    if (command->becomes_program)
        return options_parse(&request.args, words, err) < 0 ? -1
                                                            : become_program(&request, config, err);
    if (clock_check_environment(err) < 0 || options_parse(&request.args, words, err) < 0 ||
        (command->build && output_renderer(&request.args, &renderer, err) < 0) ||
        config_load(arena, args_text(&request.args, "config"), config_key_tables(arena), config,
                    err) < 0 ||
        request_guard_output(&request, err) < 0 || request_prepare(&request, err) < 0)
        return -1;
    if (command->run)
        return command->run(&request, err);
    if (request_answer(&request, &doc, err) < 0 ||
        (!doc->is_written && output_document(&request.args, doc, err) < 0))
        return -1;
    return doc->failed ? EXIT_FAILED : EXIT_DONE;
}

/* Returns an exit status, or -1. */
static int dispatch(struct arena *arena, const char *program, text_list words, struct error *err)
{
    const struct command *command = options_linked_command(program);
    const char *family = NULL;

    if (!command && words.count && text_equal(words.items[0], "help"))
        words.items[0] = "--help";
    if (words.count == 1 && text_in_list("--version,-V,version", words.items[0])) {
        puts("muster " MUSTER_VERSION);
        return EXIT_DONE;
    }
    if (!command && options_find_command(arena, &words, &command, &family, err) < 0)
        return -1;
    if (!command && !family && words.count && !asks_for(&words, "--help,-h"))
        return error_usage(err, "a command is missing; 'muster --help' lists them");
    if (command && !asks_for(&words, "--help,-h"))
        return run_command(arena, command, &words, err);
    if (command)
        help_print_command(arena, command, stdout);
    else
        help_print_commands(arena, family, stdout);
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    struct arena *arena = arena_create();
    struct error err = {0};
    text_list words = {0};
    int status;

    /* Failed writes are reported like any other error. */
    inherited_sigpipe = signal(SIGPIPE, SIG_IGN);
    inherited_sigxfsz = signal(SIGXFSZ, SIG_IGN);
    interrupt_install();
    utf8_use_locale();
    tzset();
    for (int i = 1; i < argc; i++)
        *VECTOR_PUSH(arena, words) = argv[i];

    status = dispatch(arena, argc ? argv[0] : "muster", words, &err);
    if (status < 0 || output_finish(&err) < 0) {
        if (!err.output_closed)
            output_message(arena, "muster: ", err.text);
        status = err.wrong_usage ? EXIT_WRONG_USAGE : EXIT_FAILED;
    }
    arena_destroy(arena);
    if (err.output_closed) {
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
    return status;
}
