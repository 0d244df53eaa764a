/* Shell completion. The scripts only pass the words typed so far back to `muster completion
 * --next`, which answers from the declarations, so they stay right when muster is upgraded. */
#include "base/asset.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/registry.h"

#include <stdio.h>
#include <string.h>

/* The scripts take this answer as "offer file names". */
#define FILE_NAMES ":files"

struct offers {
    struct arena *arena;
    const char *typed; /* the start of the word to complete */
    text_list made;
};

static void offer(struct offers *offers, const char *word, const char *meaning)
{
    VECTOR_EACH (earlier, offers->made) {
        if (text_equal(*earlier, word))
            return;
    }
    *VECTOR_PUSH(offers->arena, offers->made) = word;
    if (text_starts(word, offers->typed))
        printf("%s\t%s\n", word, meaning);
}

/* The word that follows PREFIX ("" or "report ") in each command's name. */
static void offer_commands(struct offers *offers, const char *prefix)
{
    for (const struct command *const *command = commands; *command; command++) {
        const char *rest = text_after((*command)->name, prefix);

        if (rest && !strchr(rest, ' '))
            offer(offers, rest, (*command)->summary);
    }
    for (const struct command *const *command = commands; !*prefix && *command; command++) {
        const char *word =
            arena_strndup(offers->arena, (*command)->name, strcspn((*command)->name, " "));

        offer(offers, word, arena_printf(offers->arena, "see 'muster %s'", word));
    }
}

static void offer_values(struct offers *offers, const struct param *param)
{
    text_list choices = text_split(offers->arena, param->choices, ',');

    if (param->type == PARAM_PATH)
        puts(FILE_NAMES);
    VECTOR_EACH (choice, choices)
        offer(offers, *choice, param->help);
}

static void offer_for_command(struct offers *offers, const struct command *command,
                              const text_list *words)
{
    const struct param *awaiting;
    struct request request;

    request_init(&request, offers->arena, command);
    awaiting =
        words->count ? options_awaiting_value(&request.args, words->items[words->count - 1]) : NULL;
    if (awaiting) {
        offer_values(offers, awaiting);
        return;
    }
    if (*offers->typed != '-' && !words->count)
        offer_commands(offers, arena_printf(offers->arena, "%s ", command->name));
    VECTOR_EACH (item, request.args.params) {
        const struct param *param = *item;

        if (*offers->typed != '-' && (param->flags & PARAM_POSITIONAL))
            offer_values(offers, param);
        else if (*offers->typed == '-' && (!(param->flags & PARAM_POSITIONAL) || param->letter))
            offer(offers, arena_printf(offers->arena, "--%s", param->name), param->help);
    }
}

/* WORDS start with the program's name, and end with the word to complete. */
static void offer_next(struct arena *arena, text_list words)
{
    struct offers offers = {arena, words.items[words.count - 1], {0}};
    const struct command *command = options_linked_command(words.items[0]);
    const char *family = NULL;
    struct error ignored;

    words.items++;
    words.count -= 2;
    if (!command && options_find_command(arena, &words, &command, &family, &ignored) < 0)
        return;
    if (command)
        offer_for_command(&offers, command, &words);
    else
        offer_commands(&offers, family ? arena_printf(arena, "%s ", family) : "");
}

static int run(struct request *request, struct error *err)
{
    text_list words = args_all(&request->args, "shell");
    const char *shell = words.count == 1 ? words.items[0] : NULL;

    if (args_switch(&request->args, "next") && words.count >= 2) {
        offer_next(request->arena, words);
        return 0;
    }
    if (!text_in_list("bash,zsh,fish", shell))
        return error_usage(err, "name one shell: bash, zsh or fish");
    fputs(asset_text(arena_printf(request->arena, "cli/completion.%s", shell)), stdout);
    return 0;
}

const struct command completion_command = {
    .name = "completion",
    .topic = TOPIC_SETUP,
    .summary = "print the completion script for a shell",
    .description =
        "Completes commands, options and their values. 'make install' and the packages put "
        "these scripts where the shells look for them.",
    .params =
        (const struct param[]){
            {"shell", PARAM_TEXT, "SHELL", .choices = "bash,zsh,fish",
             .flags = PARAM_POSITIONAL | PARAM_REPEATED, .help = "the shell"},
            {"next", PARAM_SWITCH,
             .help = "for the scripts: list what may complete the words after --"},
            {0},
        },
    .examples = EXAMPLES({"completion bash", "to source from ~/.bashrc"},
                         {"completion fish", "to save as ~/.config/fish/completions/muster.fish"}),
    .run = run,
};
