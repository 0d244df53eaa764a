/* Man pages, made from the declarations of the commands and of the configuration keys. */
#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/registry.h"

struct page {
    struct arena *arena;
    struct buffer roff;
};

/* A line of text, after the macro line MACRO if that is not NULL. */
static void add_line(struct page *page, const char *macro, const char *text)
{
    if (macro)
        buffer_printf(&page->roff, "%s\n", macro);
    if (*text == '.')
        buffer_add_text(&page->roff, "\\&");
    for (; *text; text++) {
        if (*text == '-')
            buffer_add_text(&page->roff, "\\-");
        else if (*text == '\\')
            buffer_add_text(&page->roff, "\\e");
        else if (*text == '\'')
            buffer_add_text(&page->roff, "\\(aq");
        else
            buffer_add_char(&page->roff, *text);
    }
    buffer_add_char(&page->roff, '\n');
}

static void add_entry(struct page *page, const char *term, const char *text)
{
    add_line(page, ".TP\n.B", term);
    add_line(page, NULL, text);
}

static void begin(struct page *page, const char *name, int section, const char *summary)
{
    buffer_printf(&page->roff, ".TH %s %d \"\" \"muster " MUSTER_VERSION "\"\n.nh\n.ad l\n",
                  text_upper(page->arena, name), section);
    add_line(page, ".SH NAME", arena_printf(page->arena, "%s - %s", name, summary));
}

static int save(struct page *page, const char *root, const char *name, int section,
                struct error *err)
{
    const char *folder = arena_printf(page->arena, "%s/man%d", root, section);
    size_t length = page->roff.length;
    const char *roff = buffer_finish(&page->roff, page->arena);

    if (folder_make(page->arena, folder, 0777, err) < 0)
        return -1;
    return file_write(page->arena, arena_printf(page->arena, "%s/%s.%d", folder, name, section),
                      roff, length, 0666, err);
}

/* "muster-report-usage" */
static const char *page_name(struct arena *arena, const struct command *command)
{
    text_list words = text_split(arena, command->name, ' ');

    return arena_printf(arena, "muster-%s", text_join(arena, &words, "-"));
}

static void add_command_page(struct page *page, const struct command *command)
{
    struct arena *arena = page->arena;
    text_list paragraphs = text_split(arena, command->description, '\n');
    help_group_list groups = help_groups(arena, command);

    begin(page, page_name(arena, command), 1, command->summary);
    add_line(page, ".SH SYNOPSIS\n.B", help_synopsis(arena, command));
    VECTOR_EACH (paragraph, paragraphs)
        add_line(page, paragraph == paragraphs.items ? ".SH DESCRIPTION" : ".PP", *paragraph);
    VECTOR_EACH (group, groups) {
        add_line(page, ".SH", text_upper(arena, group->title));
        VECTOR_EACH (param, group->params)
            add_entry(page, help_param_form(arena, *param), help_param_text(arena, *param));
    }
    add_line(page, ".SH", "EXAMPLES");
    for (const struct example *example = command->examples; example && example->line; example++)
        add_entry(page, arena_printf(arena, "muster %s", example->line), example->purpose);
    add_line(page, ".SH SEE ALSO", "muster(1), muster-config(5)");
}

static void add_overview(struct page *page)
{
    begin(page, "muster", 1,
          "who holds a cluster's GPUs, why jobs wait, and what was used and wasted");
    add_line(page, ".SH SYNOPSIS\n.B", "muster COMMAND [options]");
    add_line(
        page, ".SH DESCRIPTION",
        "Options may stand before or after a command's arguments. In long options _ equals -, "
        "--x=v equals --x v, and a switch takes =True or =False. Results go to standard output; "
        "notes, warnings and progress to standard error. With --demo, every command works on a "
        "made-up cluster.");
    add_line(page, ".SH", "COMMANDS");
    for (const struct command *const *command = commands; *command; command++)
        add_entry(page, arena_printf(page->arena, "%s(1)", page_name(page->arena, *command)),
                  (*command)->summary);
    add_line(page, ".SH EXIT STATUS", "0 if it is done, 1 if it failed, and 2 for wrong usage.");
    add_line(page, ".SH SEE ALSO", "muster-config(5)");
}

static void add_config_page(struct page *page)
{
    begin(page, "muster-config", 5, "the configuration of muster");
    add_line(
        page, ".SH DESCRIPTION",
        "None is needed. muster reads the YAML file that --config or MUSTER_CONFIG names, else "
        "$XDG_CONFIG_HOME/muster/config.yaml, else /etc/muster/config.yaml. Below, a dot stands "
        "for a level of nesting, and * for any name or any item of a sequence.");
    add_line(page, ".SH", "KEYS");
    for (const struct config_key *const *table = config_key_tables(page->arena); *table; table++) {
        for (const struct config_key *key = *table; key->path; key++)
            add_entry(page, key->path, key->help);
    }
    add_line(page, ".SH SEE ALSO", "muster(1)");
}

static int run(struct request *request, struct error *err)
{
    const char *root = args_text(&request->args, "out-dir");
    struct page page = {.arena = request->arena};

    for (const struct command *const *command = commands; *command; command++) {
        add_command_page(&page, *command);
        if (save(&page, root, page_name(page.arena, *command), 1, err) < 0)
            return -1;
    }
    add_overview(&page);
    if (save(&page, root, "muster", 1, err) < 0)
        return -1;
    add_config_page(&page);
    return save(&page, root, "muster-config", 5, err);
}

const struct command manual_command = {
    .name = "manual",
    .topic = TOPIC_SETUP,
    .summary = "write the man pages",
    .description =
        "Writes a page for each command, and one for the configuration. 'make install' and "
        "the packages do this for you.",
    .params =
        (const struct param[]){
            {"out-dir", PARAM_PATH, "DIR", .flags = PARAM_REQUIRED,
             .help = "the folder that gets man1/ and man5/"},
            {0},
        },
    .examples = EXAMPLES({"manual --out-dir man", "then read them with 'man -M man muster'"}),
    .run = run,
};
