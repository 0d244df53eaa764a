#include "cli/options.h"

#include "base/text.h"
#include "cli/registry.h"

#include <string.h>

/* An option as it was typed. */
struct option {
    const char *name;
    const struct param *param; /* NULL if it is unknown */
    const char *value;         /* after "=" or the letter; else NULL */
};

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1];
}

static struct option read_option(const struct args *args, const char *word)
{
    struct option option = {0};

    if (word[1] == '-') {
        const char *equals = strchrnul(word, '=');

        option.name = arena_strndup(args->arena, word + 2, (size_t)(equals - word - 2));
        option.param = args_find(args, option.name);
        option.value = *equals ? equals + 1 : NULL;
        return option;
    }
    option.name = word + 1;
    option.value = word[2] ? word + 2 + (word[2] == '=') : NULL;
    VECTOR_EACH (param, args->params) {
        if (!option.param && (*param)->letter == word[1])
            option.param = *param;
    }
    return option;
}

const struct param *options_awaiting_value(const struct args *args, const char *word)
{
    struct option option = is_option(word) ? read_option(args, word) : (struct option){0};

    return option.param && option.param->type != PARAM_SWITCH && !option.value ? option.param
                                                                               : NULL;
}

/* How many of the words after the one at INDEX belong to that option. */
static size_t value_count(const struct option *option, const text_list *words, size_t index)
{
    size_t count = 0;

    if (!option->param)
        return 0;
    /* The tools that muster replaces also take "--email True". */
    if (option->param->type == PARAM_SWITCH)
        return !option->value && index + 1 < words->count &&
               text_in_list("True,False", words->items[index + 1]);
    if (!option->value && index + 1 < words->count)
        count++;
    while ((option->param->flags & PARAM_GREEDY) && index + count + 1 < words->count &&
           !is_option(words->items[index + count + 1]))
        count++;
    return count;
}

typedef VECTOR(size_t) index_list;

/* Where the words stand that are neither options of COMMAND nor their values. */
static index_list plain_words(struct arena *arena, const struct command *command,
                              const text_list *words)
{
    index_list plain = {0};
    struct request request;

    request_init(&request, arena, command);
    for (size_t i = 0; i < words->count && !text_equal(words->items[i], "--"); i++) {
        if (is_option(words->items[i])) {
            struct option option = read_option(&request.args, words->items[i]);

            i += value_count(&option, words, i);
        } else {
            *VECTOR_PUSH(arena, plain) = i;
        }
    }
    return plain;
}

/* How many words NAME has, if the plain words start with them; else 0. */
static size_t match_name(struct arena *arena, const char *name, const text_list *words,
                         const index_list *plain)
{
    text_list parts = text_split(arena, name, ' ');

    for (size_t i = 0; i < parts.count; i++) {
        if (i >= plain->count || !text_equal(parts.items[i], words->items[plain->items[i]]))
            return 0;
    }
    return parts.count;
}

static text_list names_of(struct arena *arena, const struct command *command)
{
    return text_split(
        arena,
        arena_printf(arena, "%s,%s", command->name, command->aliases ? command->aliases : ""), ',');
}

static bool is_mentioned(struct arena *arena, const char *name, const text_list *words)
{
    const char *first = arena_strndup(arena, name, strcspn(name, " "));

    VECTOR_EACH (word, *words) {
        if (text_equal(*word, first))
            return true;
    }
    return false;
}

static void remove_words(text_list *words, const index_list *indexes, size_t count)
{
    while (count--) {
        size_t index = indexes->items[count];

        memmove(&words->items[index], &words->items[index + 1],
                (--words->count - index) * sizeof(*words->items));
    }
}

/* Explains words that name no command, unless they name a family or nothing at all. */
static int explain(struct arena *arena, const text_list *words, const char **family,
                   struct error *err)
{
    const struct command *relative = commands[0];
    text_list firsts = {0}, seconds = {0}, wholes = {0};
    const char *first, *second;
    index_list plain;

    for (const struct command *const *command = commands; *command; command++) {
        if (strchr((*command)->name, ' ') && is_mentioned(arena, (*command)->name, words))
            relative = *command;
    }
    plain = plain_words(arena, relative, words);
    if (!plain.count)
        return 0;
    first = words->items[plain.items[0]];
    for (const struct command *const *command = commands; *command; command++) {
        const char *name = (*command)->name, *space = strchrnul(name, ' ');

        *VECTOR_PUSH(arena, firsts) = arena_strndup(arena, name, (size_t)(space - name));
        if (*space && text_equal(firsts.items[firsts.count - 1], first))
            *VECTOR_PUSH(arena, seconds) = space + 1;
        if (*space && text_equal(space + 1, first))
            *VECTOR_PUSH(arena, wholes) = name;
    }
    if (!seconds.count)
        return error_usage(err, "unknown command '%s'%s", first,
                           text_nearest(first, &wholes) || text_nearest(first, &firsts)
                               ? text_suggest(arena, first, wholes.count ? &wholes : &firsts)
                               : "; 'muster --help' lists them");
    *family = first;
    if (plain.count == 1)
        return 0;
    second = words->items[plain.items[1]];
    return error_usage(err, "unknown %s '%s'%s", first, second,
                       text_nearest(second, &seconds)
                           ? text_suggest(arena, second, &seconds)
                           : arena_printf(arena, "; 'muster %s' lists them", first));
}

int options_find_command(struct arena *arena, text_list *words, const struct command **command,
                         const char **family, struct error *err)
{
    index_list best_plain = {0};
    size_t best_length = 0;

    *command = NULL;
    *family = NULL;
    for (const struct command *const *each = commands; *each; each++) {
        text_list names = names_of(arena, *each);

        VECTOR_EACH (name, names) {
            index_list plain;
            size_t length;

            if (!is_mentioned(arena, *name, words))
                continue;
            plain = plain_words(arena, *each, words);
            length = match_name(arena, *name, words, &plain);
            if (length > best_length) {
                *command = *each;
                best_plain = plain;
                best_length = length;
            }
        }
    }
    if (!*command)
        return explain(arena, words, family, err);
    remove_words(words, &best_plain, best_length);
    return 0;
}

const struct command *options_linked_command(const char *program)
{
    const char *slash = strrchr(program, '/');
    const struct command *const *command = commands;

    while (*command && !text_in_list((*command)->links, slash ? slash + 1 : program))
        command++;
    return *command;
}

static int add_positional(struct args *args, const char *word, struct error *err)
{
    VECTOR_EACH (item, args->params) {
        const struct param *param = *item;

        if ((param->flags & PARAM_POSITIONAL) &&
            ((param->flags & PARAM_REPEATED) || !args_given(args, param->name)))
            return args_add(args, param, word, err);
    }
    return error_usage(err, "unexpected argument '%s'; --help shows the usage", word);
}

/* Steps *INDEX over the option's values. */
static int add_option(struct args *args, const text_list *words, size_t *index, struct error *err)
{
    const char *word = words->items[*index];
    struct option option = read_option(args, word);
    size_t values = value_count(&option, words, *index);

    if (!option.param && word[1] != '-' && !word[2])
        return error_usage(err, "unknown option '%s'; --help lists them", word);
    if (!option.param)
        return args_unknown(args, option.name, err);
    if (option.param->type == PARAM_SWITCH && !values)
        return args_add(args, option.param, option.value ? option.value : "true", err);
    if (!option.value && (!values || (text_starts(words->items[*index + 1], "--") &&
                                      read_option(args, words->items[*index + 1]).param)))
        return error_usage(err, "%s needs a value", word);
    if (option.value && args_add(args, option.param, option.value, err) < 0)
        return -1;
    while (values--) {
        if (args_add(args, option.param, words->items[++*index], err) < 0)
            return -1;
    }
    return 0;
}

int options_parse(struct args *args, const text_list *words, struct error *err)
{
    bool options_ended = false;

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];

        if (!options_ended && text_equal(word, "--"))
            options_ended = true;
        else if ((!options_ended && is_option(word) ? add_option(args, words, &i, err)
                                                    : add_positional(args, word, err)) < 0)
            return -1;
    }
    return 0;
}
