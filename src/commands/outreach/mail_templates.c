#include "commands/outreach/mail_templates.h"

#include "base/asset.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "document/markup.h"

#include <string.h>

#define SUBJECT "Subject:"
#define COMMON_NAMES "name,user,cluster,period,signature,help_url,"
#define SUM_NAMES(in)                                                                 \
    in "jobs," in "batch_jobs," in "interactive_jobs," in "kinds," in "gpu_hours," in \
       "cpu_hours," in "wasted_gpu_hours," in "wasted_cpu_hours," in "contended_gpu_hours,"
#define DIGEST_NAMES                                                                            \
    COMMON_NAMES SUM_NAMES("")                                                                  \
        SUM_NAMES("findings.") "people_waiting,command,findings.people_waiting,findings.rule,"  \
                               "findings.title,"                                                \
                               "findings.evidence,findings.advice,findings.option,latest.id,"   \
                               "latest.name,latest.start,"                                      \
                               "latest.elapsed,latest.gpus,latest.kind,latest.evidence,latest." \
                               "option,latest.line"

enum { LINE_WIDTH = 72 };

/* digest.c gives these values, and docs/outreach.md explains them. */
static const struct {
    const char *name, *value_names;
} forms[FORM_COUNT] = {
    [FORM_FULL] = {"full", DIGEST_NAMES},
    [FORM_SHORT] = {"short", DIGEST_NAMES},
    [FORM_PI] = {"pi", COMMON_NAMES SUM_NAMES("people.") "accounts,people.user,people.account,"
                                                         "people.titles,budgets.outlook"},
    [FORM_BUDGET] = {"budget", COMMON_NAMES "budgets.outlook"},
    [FORM_STAFF] = {"staff", COMMON_NAMES SUM_NAMES("people.") "outcome,people.user,people.rules,"
                                                               "people.status,people.detail"},
    [FORM_IDLE] = {"idle",
                   COMMON_NAMES "jobs,command,idle.id,idle.job_name,idle.gpus,idle.idle_for,"
                                "idle.since,idle.people_waiting"},
};

/* Leaves *TEXT NULL if the site has no such file. */
static int read_site_file(struct arena *arena, const char *folder, const char *name,
                          const char **text, struct error *err)
{
    const char *path = folder ? arena_printf(arena, "%s/%s", folder, name) : NULL;
    size_t length;
    char *content;

    *text = NULL;
    if (!path || !file_exists(path))
        return 0;
    if (file_read_within(arena, path, MIB, &content, &length, err) < 0)
        return -1;
    if (strlen(content) != length || !text_equal(utf8_repair(arena, content), content))
        return error_set(err, "%s is not text in UTF-8", path);
    *text = text_replace(arena, content + (text_starts(content, "\uFEFF") ? strlen("\uFEFF") : 0),
                         "\r\n", "\n");
    return 0;
}

static int check_layout(const char *text, struct error *err)
{
    const char *body = strchrnul(text, '\n');

    if (!text_starts(text, SUBJECT) ||
        text + strlen(SUBJECT) + strspn(text + strlen(SUBJECT), " ") == body)
        return error_set(err, "line 1: it must be '" SUBJECT " ...'");
    if (!body[strspn(body, " \n")])
        return error_set(err, "has no text below the subject");
    return 0;
}

static int load_form(struct arena *arena, const char *folder, enum form form,
                     struct mail_templates *templates, struct error *err)
{
    const char *text_name = arena_printf(arena, "%s.txt", forms[form].name), *text;
    const char *html_name = arena_printf(arena, "%s.html", forms[form].name), *html;
    const char *names = forms[form].value_names;

    if (read_site_file(arena, folder, text_name, &text, err) < 0 ||
        read_site_file(arena, folder, html_name, &html, err) < 0)
        return -1;
    if (!text) { /* only then, or the two parts would say different things */
        const struct asset *built_in =
            asset_find(arena_printf(arena, "commands/outreach/templates/%s", html_name));

        text = asset_text(arena_printf(arena, "commands/outreach/templates/%s", text_name));
        html = html || !built_in ? html : built_in->data;
    }
    if (!folder)
        folder = "templates";
    if (check_layout(text, err) < 0 ||
        template_parse(arena, text, names, &templates->text[form], err) < 0)
        return error_prefix(err, "%s/%s", folder, text_name);
    if (html && template_parse(arena, html, names, &templates->html[form], err) < 0)
        return error_prefix(err, "%s/%s", folder, html_name);
    return 0;
}

/* A misspelt file would otherwise be passed over without a word. */
static int check_file_names(struct arena *arena, const char *folder, struct error *err)
{
    text_list files, names = {0};

    for (enum form form = 0; form < FORM_COUNT; form++) {
        *VECTOR_PUSH(arena, names) = arena_printf(arena, "%s.txt", forms[form].name);
        *VECTOR_PUSH(arena, names) = arena_printf(arena, "%s.html", forms[form].name);
    }
    if (folder_list(arena, folder, &files, err) < 0)
        return -1;
    VECTOR_EACH (file, files) {
        if ((text_ends(*file, ".txt") || text_ends(*file, ".html")) && **file != '.' &&
            !text_in_list(text_join(arena, &names, ","), *file))
            return error_set(err, "%s/%s is none of the templates: %s", folder, *file,
                             text_join(arena, &names, ", "));
    }
    return 0;
}

int mail_templates_load(struct arena *arena, const char *folder, struct mail_templates *templates,
                        struct error *err)
{
    *templates = (struct mail_templates){0};
    if (folder && check_file_names(arena, folder, err) < 0)
        return -1;
    for (enum form form = 0; form < FORM_COUNT; form++) {
        if (load_form(arena, folder, form, templates, err) < 0)
            return -1;
    }
    return 0;
}

/* Breaks only at spaces, so that numbers and links stay whole. */
static void add_wrapped(struct arena *arena, struct buffer *out, const char *line)
{
    const char *indent = text_starts(line, "- ") ? "  " : "";
    text_list words = text_split(arena, line, ' ');
    size_t width = 0;

    VECTOR_EACH (word, words) {
        if (width && width + 1 + utf8_width(*word) > LINE_WIDTH) {
            buffer_printf(out, "\n%s", indent);
            width = strlen(indent);
        } else if (width) {
            buffer_add_char(out, ' ');
            width++;
        }
        buffer_add_text(out, *word);
        width += utf8_width(*word);
    }
}

/* Indented lines stay as they are. */
static const char *wrapped_text(struct arena *arena, const text_list *lines)
{
    struct buffer out = {0};

    VECTOR_EACH (line, *lines) {
        if (**line == ' ')
            buffer_add_text(&out, *line);
        else
            add_wrapped(arena, &out, *line);
        buffer_add_char(&out, '\n');
    }
    return buffer_finish(&out, arena);
}

static const char *html_of_text(struct arena *arena, const text_list *lines)
{
    struct buffer out = {0};
    const char *open = NULL;

    buffer_add_text(&out, "<!DOCTYPE html>\n<html><body>\n");
    VECTOR_EACH (line, *lines) {
        bool is_item = text_starts(*line, "- ");
        const char *tag = !**line ? NULL : **line == ' ' ? "pre" : is_item ? "ul" : "p";

        if (open && !text_equal(open, tag))
            buffer_printf(&out, "</%s>\n", open);
        else if (open)
            buffer_add_text(&out, text_equal(open, "p") ? "<br>\n" : "\n");
        if (tag && !text_equal(open, tag))
            buffer_printf(&out, "<%s>", tag);
        open = tag;
        buffer_add_text(&out, is_item ? "<li>" : "");
        markup_add_text(arena, &out, *line + (is_item ? strlen("- ") : 0));
        buffer_add_text(&out, is_item ? "</li>" : "");
    }
    if (open)
        buffer_printf(&out, "</%s>\n", open);
    buffer_add_text(&out, "</body></html>\n");
    return buffer_finish(&out, arena);
}

void mail_templates_fill(struct arena *arena, const struct mail_templates *templates,
                         enum form form, const json_t *values, struct message *message)
{
    const char *filled = template_fill(arena, templates->text[form], values, false);
    const char *body = strchrnul(filled, '\n');
    text_list lines = text_lines(arena, body + strspn(body, "\n"));

    filled += strlen(SUBJECT);
    message->subject = text_trim(arena_strndup(arena, filled, (size_t)(body - filled)));
    message->text = wrapped_text(arena, &lines);
    message->html = templates->html[form]
                        ? template_fill(arena, templates->html[form], values, true)
                        : html_of_text(arena, &lines);
}
