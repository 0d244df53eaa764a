#include "commands/outreach/template.h"

#include "base/buffer.h"
#include "base/text.h"
#include "document/markup.h"

#include <string.h>

enum { DEEPEST_NESTING = 16 };

enum piece_kind { PIECE_TEXT, PIECE_VALUE, PIECE_IF, PIECE_UNLESS };

struct piece {
    enum piece_kind kind;
    const char *text; /* or the name */
    struct template *inner;
};

struct template
{
    VECTOR(struct piece) pieces;
};

struct parser {
    struct arena *arena;
    const char *start, *at;
    text_list names;
    text_list open; /* the parts that we are in */
    struct error *err;
};

/* The values of a part, and those of the parts around it. */
struct context {
    const json_t *values;
    const struct context *outer;
};

static int failed(const struct parser *parser)
{
    size_t line = 1;

    for (const char *c = parser->start; c < parser->at; c++)
        line += *c == '\n';
    return error_prefix(parser->err, "line %zu", line);
}

static int check_name(const struct parser *parser, const char *name, bool is_value)
{
    const char *as_list = arena_printf(parser->arena, "%s.", name);
    text_list visible = {0};

    VECTOR_EACH (each, parser->names) {
        const char *dot = strchr(*each, '.');

        if (text_starts(*each, as_list))
            return is_value ? error_set(parser->err, "'%s' is a list: write {{#%s}}...{{/%s}}",
                                        name, name, name)
                            : 0;
        if (!dot)
            *VECTOR_PUSH(parser->arena, visible) = *each;
        VECTOR_EACH (list, parser->open) {
            if (dot && text_after(*each, *list) == dot)
                *VECTOR_PUSH(parser->arena, visible) = dot + 1;
        }
    }
    VECTOR_EACH (each, visible) {
        if (text_equal(*each, name))
            return 0;
    }
    return error_set(parser->err, "there is no value '%s' here%s", name,
                     text_suggest(parser->arena, name, &visible));
}

/* Takes the text before the tag at TAG, and the tag. One that opens or closes a part and has a
 * line to itself takes that line with it. */
static void take_tag(struct parser *parser, struct template *template, const char *tag,
                     const char *after, bool is_value)
{
    bool is_alone = !is_value && (tag == parser->start || tag[-1] == '\n') && *after == '\n';

    *VECTOR_PUSH(parser->arena, template->pieces) = (struct piece){
        PIECE_TEXT, arena_strndup(parser->arena, parser->at, (size_t)(tag - parser->at)), NULL};
    parser->at = after + is_alone;
}

static int parse_pieces(struct parser *parser, struct template *template);

static int parse_part(struct parser *parser, struct piece *piece)
{
    if (parser->open.count == DEEPEST_NESTING) {
        error_set(parser->err, "parts are nested too deeply");
        return failed(parser);
    }
    piece->inner = ARENA_NEW(parser->arena, struct template);
    *VECTOR_PUSH(parser->arena, parser->open) = piece->text;
    if (parse_pieces(parser, piece->inner) < 0)
        return -1;
    parser->open.count--;
    return 0;
}

/* Up to the end of the part that is open, or of the text. */
static int parse_pieces(struct parser *parser, struct template *template)
{
    const char *part = parser->open.count ? parser->open.items[parser->open.count - 1] : NULL;

    for (const char *tag; (tag = strstr(parser->at, "{{"));) {
        const char *end = strstr(tag, "}}"), *name = tag + 2 + (tag[2] && strchr("#^/", tag[2]));
        enum piece_kind kind = tag[2] == '#'   ? PIECE_IF
                               : tag[2] == '^' ? PIECE_UNLESS
                                               : PIECE_VALUE;
        struct piece piece = {.kind = kind};
        int rc = end ? 0 : error_set(parser->err, "'{{' is never closed");

        if (end)
            piece.text = text_trim(arena_strndup(parser->arena, name, (size_t)(end - name)));
        if (end && tag[2] == '/' && !text_equal(piece.text, part))
            rc = error_set(parser->err, "{{/%s}} closes no part of that name", piece.text);
        if (end && tag[2] != '/')
            rc = check_name(parser, piece.text, kind == PIECE_VALUE);
        if (rc < 0) {
            parser->at = tag;
            return failed(parser);
        }
        take_tag(parser, template, tag, end + 2, name == tag + 2);
        if (tag[2] == '/')
            return 0;
        if (kind != PIECE_VALUE && parse_part(parser, &piece) < 0)
            return -1;
        *VECTOR_PUSH(parser->arena, template->pieces) = piece;
    }
    if (part)
        return error_set(parser->err, "the part '%s' is never closed", part);
    *VECTOR_PUSH(parser->arena, template->pieces) = (struct piece){PIECE_TEXT, parser->at, NULL};
    return 0;
}

int template_parse(struct arena *arena, const char *text, const char *names,
                   const struct template **template, struct error *err)
{
    struct parser parser = {arena, text, text, text_split(arena, names, ','), {0}, err};
    struct template *parsed = ARENA_NEW(arena, struct template);

    if (parse_pieces(&parser, parsed) < 0)
        return -1;
    *template = parsed;
    return 0;
}

static const json_t *look_up(const struct context *context, const char *name)
{
    while (context->outer && !json_object_get(context->values, name))
        context = context->outer;
    return json_object_get(context->values, name);
}

struct filler {
    struct arena *arena;
    struct buffer out;
    bool as_html;
};

static void add_value(struct filler *filler, const char *text)
{
    text_list lines = filler->as_html ? text_split(filler->arena, text, '\n') : (text_list){0};

    if (!filler->as_html)
        buffer_add_text(&filler->out, text);
    VECTOR_EACH (line, lines) {
        buffer_add_text(&filler->out, line == lines.items ? "" : "<br>\n");
        markup_add_text(filler->arena, &filler->out, *line);
    }
}

static void fill(struct filler *filler, const struct template *template,
                 const struct context *context)
{
    VECTOR_EACH (piece, template->pieces) {
        const json_t *value = piece->kind == PIECE_TEXT ? NULL : look_up(context, piece->text);
        bool has_text = json_string_length(value), has_items = json_array_size(value);

        if (piece->kind == PIECE_TEXT)
            buffer_add_text(&filler->out, piece->text);
        else if (piece->kind == PIECE_VALUE)
            add_value(filler, has_text ? json_string_value(value) : "");
        else if (piece->kind == PIECE_IF ? has_text : !has_text && !has_items)
            fill(filler, piece->inner, context);
        for (size_t i = 0; piece->kind == PIECE_IF && i < json_array_size(value); i++)
            fill(filler, piece->inner, &(struct context){json_array_get(value, i), context});
    }
}

const char *template_fill(struct arena *arena, const struct template *template,
                          const json_t *values, bool as_html)
{
    struct filler filler = {.arena = arena, .as_html = as_html};

    fill(&filler, template, &(struct context){values, NULL});
    return buffer_finish(&filler.out, arena);
}
