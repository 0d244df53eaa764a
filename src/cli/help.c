#include "cli/help.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/registry.h"

enum { LINE_WIDTH = 80, INDENT = 2, COMMAND_WIDTH = 22, OPTION_WIDTH = 27 };

static const char *const topic_titles[] = {
    [TOPIC_NOW] = "The cluster now",          [TOPIC_HISTORY] = "What was used",
    [TOPIC_WASTE] = "What was wasted",        [TOPIC_JOBS] = "Your jobs",
    [TOPIC_SETUP] = "Serving and setting up",
};

/* TERM, and beside it TEXT wrapped from column WIDTH on. */
static void print_entry(struct arena *arena, const char *term, const char *text, int width,
                        FILE *out)
{
    text_list lines = utf8_wrap(arena, text, (size_t)(LINE_WIDTH - width));
    int used = fprintf(out, "%*s%s", INDENT, "", term);

    if (used + 2 > width) {
        fputc('\n', out);
        used = 0;
    }
    VECTOR_EACH (line, lines) {
        fprintf(out, "%*s%s\n", width - used, "", *line);
        used = 0;
    }
}

void help_print_commands(struct arena *arena, const char *family, FILE *out)
{
    const char *prefix = family ? arena_printf(arena, "%s ", family) : "";

    if (!family)
        fputs("muster tells who holds a cluster's GPUs, why a job waits, what was used and\n"
              "wasted, and how a job ran.\n\n",
              out);
    fprintf(out, "Usage: muster %s%s [options]\n", prefix, family ? "NAME" : "COMMAND");
    for (size_t topic = 0; topic < ARRAY_LEN(topic_titles); topic++) {
        bool titled = false;

        for (const struct command *const *command = commands; *command; command++) {
            const char *name = text_after((*command)->name, prefix);

            if (!name || (*command)->topic != topic)
                continue;
            if (!titled)
                fprintf(out, "\n%s\n", topic_titles[topic]);
            titled = true;
            print_entry(arena, name, (*command)->summary, COMMAND_WIDTH, out);
        }
    }
    fprintf(out, "\n'muster %s%s --help' shows options and examples.\n", prefix,
            family ? "NAME" : "COMMAND");
    if (!family)
        fputs("No cluster at hand? Add --demo, as in 'muster who --demo'.\n", out);
}

const char *help_synopsis(struct arena *arena, const struct command *command)
{
    struct buffer line = {0};

    buffer_printf(&line, "muster %s", command->name);
    for (const struct param *param = command->params; param && param->name; param++) {
        const char *dots = param->flags & PARAM_REPEATED ? "..." : "";

        if (!(param->flags & PARAM_POSITIONAL) && (param->flags & PARAM_REQUIRED))
            buffer_printf(&line, " --%s %s", param->name, param->value_name);
        else if (param->flags & PARAM_POSITIONAL)
            buffer_printf(&line, param->flags & PARAM_REQUIRED ? " %s%s" : " [%s%s]",
                          param->value_name, dots);
    }
    buffer_add_text(&line, " [options]");
    return buffer_finish(&line, arena);
}

const char *help_param_form(struct arena *arena, const struct param *param)
{
    struct buffer form = {0};

    if ((param->flags & PARAM_POSITIONAL) && !param->letter)
        return param->value_name;
    if (param->letter)
        buffer_printf(&form, "-%c, ", param->letter);
    buffer_printf(&form, "--%s", param->name);
    if (param->type != PARAM_SWITCH)
        buffer_printf(&form, " %s%s", param->value_name ? param->value_name : "WORD",
                      param->flags & PARAM_GREEDY ? "..." : "");
    return buffer_finish(&form, arena);
}

const char *help_param_text(struct arena *arena, const struct param *param)
{
    text_list choices = text_split(arena, param->choices, ','),
              aliases = text_split(arena, param->aliases, ',');
    struct buffer text = {0};

    buffer_add_text(&text, param->help);
    if (choices.count)
        buffer_printf(&text, ": %s", text_join(arena, &choices, ", "));
    if (param->fallback)
        buffer_printf(&text, " (default: %s)", param->fallback);
    if (aliases.count)
        buffer_printf(&text, "; also --%s", text_join(arena, &aliases, ", --"));
    return buffer_finish(&text, arena);
}

static void add_group(const struct args *args, help_group_list *groups,
                      const struct param_group *from)
{
    struct help_group group = {.title = from->title};

    for (const struct param *param = from->params; param && param->name; param++) {
        if (args_find(args, param->name) == param)
            *VECTOR_PUSH(args->arena, group.params) = param;
    }
    if (group.params.count)
        *VECTOR_PUSH(args->arena, *groups) = group;
}

help_group_list help_groups(struct arena *arena, const struct command *command)
{
    help_group_list groups = {0};
    struct request request;

    request_init(&request, arena, command);
    add_group(&request.args, &groups, &(struct param_group){"Options", command->params});
    for (const struct param_group *const *group = command->groups; group && *group; group++)
        add_group(&request.args, &groups, *group);
    add_group(&request.args, &groups, &output_params);
    add_group(&request.args, &groups, &general_params);
    return groups;
}

void help_print_command(struct arena *arena, const struct command *command, FILE *out)
{
    text_list paragraphs = text_split(arena, command->description, '\n');
    help_group_list groups = help_groups(arena, command);

    fprintf(out, "Usage: %s\n", help_synopsis(arena, command));
    VECTOR_EACH (paragraph, paragraphs) {
        text_list lines = utf8_wrap(arena, *paragraph, LINE_WIDTH);

        fprintf(out, "\n%s\n", text_join(arena, &lines, "\n"));
    }
    VECTOR_EACH (group, groups) {
        fprintf(out, "\n%s\n", group->title);
        VECTOR_EACH (param, group->params)
            print_entry(arena, help_param_form(arena, *param), help_param_text(arena, *param),
                        OPTION_WIDTH, out);
    }
    fputs("\nExamples\n", out);
    for (const struct example *example = command->examples; example && example->line; example++)
        fprintf(out, "  # %s\n  muster %s\n", example->purpose, example->line);
}
