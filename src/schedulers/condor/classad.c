#include "schedulers/condor/classad.h"

#include "base/text.h"
#include "base/utf8.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LARGEST_INTEGER 9e15 /* beyond it, a double no longer holds every whole number */
#define SPACE " \t\r\n"

const struct classad *classad_get(const struct classad *ad, const char *name)
{
    for (size_t i = ad && ad->type == CLASSAD_AD ? ad->members.count : 0; i--;) {
        const struct classad *member = &ad->members.items[i];

        if (((*member->name ^ *name) & ~0x20) == 0 && strcasecmp(member->name, name) == 0)
            return member->type == CLASSAD_UNDEFINED ? NULL : member;
    }
    return NULL;
}

const char *classad_text(const struct classad *ad, const char *name)
{
    const struct classad *value = classad_get(ad, name);

    return value && value->type == CLASSAD_STRING ? value->text : NULL;
}

const char *classad_expression(const struct classad *ad, const char *name)
{
    const struct classad *value = classad_get(ad, name);

    return value ? value->text : NULL;
}

double classad_number(const struct classad *ad, const char *name)
{
    const struct classad *value = classad_get(ad, name);

    return value && value->type == CLASSAD_NUMBER ? value->number : NAN;
}

int64_t classad_integer(const struct classad *ad, const char *name)
{
    double number = classad_number(ad, name);

    return fabs(number) < LARGEST_INTEGER ? llround(number) : UNKNOWN;
}

bool classad_is_true(const struct classad *ad, const char *name)
{
    const struct classad *value = classad_get(ad, name);

    return value && value->number != 0;
}

int64_t classad_time(const struct classad *ad, const char *name)
{
    int64_t time = classad_integer(ad, name);

    return time > 0 ? time : UNKNOWN;
}

/* For a value of the -long form. */
struct parser {
    struct arena *arena;
    const char *at;
    int depth;
    const char *problem;
};

static int parse_value(struct parser *parser, struct classad *value);

static int refuse(struct parser *parser, const char *problem)
{
    parser->problem = problem;
    return -1;
}

static char peek(struct parser *parser)
{
    while (*parser->at == ' ' || (*parser->at >= '\t' && *parser->at <= '\r'))
        parser->at++;
    return *parser->at;
}

static bool take(struct parser *parser, char c)
{
    if (peek(parser) != c)
        return false;
    parser->at++;
    return true;
}

/* The closing quote of the string that opens at AT, or NULL. The -long form does not escape a
 * backslash, so a string may end in one. */
static const char *string_end(const char *at)
{
    for (at++; *(at += strcspn(at, "\"\\")) == '\\'; at += 1 + (at[1] != '\0')) {
        if (at[1] == '"' && !at[2 + strspn(at + 2, SPACE)])
            return at + 1;
    }
    return *at ? at : NULL;
}

static void unescape(char *text)
{
    char *out = text;

    for (const char *at = text; *at; at++) {
        at += text_starts(at, "\\\"");
        *out++ = *at;
    }
    *out = '\0';
}

static int parse_string(struct parser *parser, struct classad *value)
{
    const char *start = parser->at + 1, *end = string_end(parser->at);
    char *text;

    if (!end)
        return refuse(parser, "a string is cut off");
    text = arena_strndup(parser->arena, start, (size_t)(end - start));
    if (strchr(text, '\\'))
        unescape(text);
    value->type = CLASSAD_STRING;
    value->text = text;
    parser->at = end + 1;
    return 0;
}

static int parse_name(struct parser *parser, struct classad *member)
{
    size_t length = 0;

    peek(parser);
    while (parser->at[length] && !strchr(SPACE "=;,[]{}\"", parser->at[length]))
        length++;
    member->name = arena_strndup(parser->arena, parser->at, length);
    parser->at += length;
    if (!length || !take(parser, '='))
        return refuse(parser, "expected 'Name = value'");
    return 0;
}

static int parse_members(struct parser *parser, struct classad *value)
{
    char closing = *parser->at == '{' ? '}' : ']';
    bool is_ad = closing == ']';

    if (++parser->depth > CLASSAD_DEEPEST_NESTING)
        return refuse(parser, "values are nested too deeply");
    parser->at++;
    value->type = is_ad ? CLASSAD_AD : CLASSAD_LIST;
    while (!take(parser, closing)) {
        struct classad member = {0};

        if ((is_ad && parse_name(parser, &member) < 0) || parse_value(parser, &member) < 0)
            return -1;
        *VECTOR_PUSH(parser->arena, value->members) = member;
        if (!take(parser, is_ad ? ';' : ',') && peek(parser) != closing)
            return refuse(parser, "a list or an ad is not closed");
    }
    parser->depth--;
    return 0;
}

/* Steps to the end of a value that may be any expression. */
static int skip_expression(struct parser *parser)
{
    int open = 0;

    for (; *parser->at && (open || !parser->depth || !strchr(",;]}", *parser->at)); parser->at++) {
        if (*parser->at == '"') {
            const char *end = string_end(parser->at);

            if (!end)
                return refuse(parser, "a string is cut off");
            parser->at = end;
        }
        open += (strchr("([{", *parser->at) != NULL) - (strchr(")]}", *parser->at) != NULL);
    }
    return open > 0 ? refuse(parser, "an expression is cut off") : 0;
}

static int parse_word(struct parser *parser, struct classad *value)
{
    const char *start = parser->at;
    int64_t whole;
    char *word;

    if (skip_expression(parser) < 0)
        return -1;
    word = text_trim(arena_strndup(parser->arena, start, (size_t)(parser->at - start)));
    *value = (struct classad){.name = value->name, .type = CLASSAD_NUMBER};
    if (integer_parse(word, &whole) == 0) {
        value->number = (double)whole;
    } else if (strcasecmp(word, "true") == 0 || strcasecmp(word, "false") == 0) {
        value->type = CLASSAD_BOOLEAN;
        value->number = strcasecmp(word, "true") == 0;
    } else if (strcasecmp(word, "undefined") == 0) {
        value->type = CLASSAD_UNDEFINED;
    } else if (real_parse(word, &value->number) < 0) {
        if (!*word)
            return refuse(parser, "expected a value");
        value->type = CLASSAD_EXPRESSION;
        value->text = word;
    }
    return 0;
}

static int parse_value(struct parser *parser, struct classad *value)
{
    char first = peek(parser);
    const char *start = parser->at;

    if (first != '"' && first != '[' && first != '{')
        return parse_word(parser, value);
    if ((first == '"' ? parse_string(parser, value) : parse_members(parser, value)) < 0)
        return -1;
    if (!peek(parser) || strchr(",;]}", *parser->at))
        return 0;
    parser->at = start; /* it only starts like a plain value, as "x" == Name does */
    return parse_word(parser, value);
}

int classad_parse_line(struct arena *arena, const char *line, struct classad *ad, struct error *err)
{
    struct parser parser = {.arena = arena, .at = line};
    struct classad member = {0};

    if (parse_name(&parser, &member) < 0 || parse_value(&parser, &member) < 0)
        return error_set(err, "%s: '%.60s'", parser.problem, line);
    ad->type = CLASSAD_AD;
    *VECTOR_PUSH(arena, ad->members) = member;
    return 0;
}

/* False if it is nested too deeply. */
static bool from_json(struct arena *arena, json_t *json, int depth, struct classad *value)
{
    const char *name, *expression = text_after(json_string_value(json), "/Expr(");
    json_t *member;
    size_t index;

    if (expression && text_ends(expression, ")/")) {
        value->type = CLASSAD_EXPRESSION;
        value->text = arena_strndup(arena, expression, strlen(expression) - strlen(")/"));
    } else if (json_is_string(json)) {
        value->type = CLASSAD_STRING;
        value->text = arena_strdup(arena, json_string_value(json));
    } else if (json_is_number(json) || json_is_boolean(json)) {
        value->type = json_is_number(json) ? CLASSAD_NUMBER : CLASSAD_BOOLEAN;
        value->number = json_is_number(json) ? json_number_value(json) : json_is_true(json);
    } else if (!json_is_null(json)) {
        value->type = json_is_array(json) ? CLASSAD_LIST : CLASSAD_AD;
        if (depth == CLASSAD_DEEPEST_NESTING)
            return false;
    }
    json_array_foreach (json, index, member) {
        if (!from_json(arena, member, depth + 1, VECTOR_PUSH(arena, value->members)))
            return false;
    }
    json_object_foreach (json, name, member) {
        struct classad *added = VECTOR_PUSH(arena, value->members);

        added->name = arena_strdup(arena, name);
        if (!from_json(arena, member, depth + 1, added))
            return false;
    }
    return true;
}

int classad_parse_json(struct arena *arena, const char *text, struct classad *ad, size_t *line,
                       struct error *err)
{
    json_error_t fault;
    json_t *json =
        json_loads(utf8_repair(arena, text), JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    bool is_shallow;

    *ad = (struct classad){0};
    if (!json) {
        *line += fault.line > 1 ? (size_t)fault.line - 1 : 0;
        return error_set(err, "not JSON: %s", fault.text);
    }
    is_shallow = from_json(arena, json, 0, ad);
    json_decref(json);
    return is_shallow ? 0 : error_set(err, "values are nested too deeply");
}
