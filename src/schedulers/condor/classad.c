#include "schedulers/condor/classad.h"

#include "base/text.h"

#include <ctype.h>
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

/* The two forms differ only in their punctuation. */
struct parser {
    struct arena *arena;
    const char *at;
    bool json;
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
static const char *string_end(const struct parser *parser, const char *at)
{
    for (at++; *(at += strcspn(at, "\"\\")) == '\\'; at += 1 + (at[1] != '\0')) {
        if (!parser->json && at[1] == '"' && !at[2 + strspn(at + 2, SPACE)])
            return at + 1;
    }
    return *at ? at : NULL;
}

static uint32_t scan_code_unit(const char **at)
{
    char digits[5] = {0};

    for (size_t i = 0; i < 4 && isxdigit((unsigned char)**at); i++)
        digits[i] = *(*at)++;
    return (uint32_t)strtoul(digits, NULL, 16);
}

/* What follows "\u", as UTF-8. It is never longer than its escape. */
static char *put_code_point(const char **at, char *out)
{
    static const unsigned char first_bits[] = {0, 0xC0, 0xE0, 0xF0};
    uint32_t code = scan_code_unit(at);
    int more;

    if (code >= 0xD800 && code < 0xDC00 && text_starts(*at, "\\u")) {
        *at += 2;
        code = 0x10000 + ((code & 0x3FF) << 10) + (scan_code_unit(at) & 0x3FF);
    }
    more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    if (code)
        *out++ = (char)(first_bits[more] | code >> (6 * more));
    while (more--)
        *out++ = (char)(0x80 | ((code >> (6 * more)) & 0x3F));
    return out;
}

static void unescape(char *text, bool json)
{
    static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";
    char *out = text;

    for (const char *at = text; *at;) {
        char c = *at++;

        if (c == '\\' && *at && (json || *at == '"')) {
            c = *at++;
            if (c == 'u') {
                out = put_code_point(&at, out);
                continue;
            }
            if (strchr(letters, c))
                c = controls[strchr(letters, c) - letters];
        }
        *out++ = c;
    }
    *out = '\0';
}

static int parse_string(struct parser *parser, struct classad *value)
{
    const char *start = parser->at + 1, *end = string_end(parser, parser->at);
    char *text;

    if (!end)
        return refuse(parser, "a string is cut off");
    text = arena_strndup(parser->arena, start, (size_t)(end - start));
    if (strchr(text, '\\'))
        unescape(text, parser->json);
    value->type = CLASSAD_STRING;
    value->text = text;
    if (parser->json && text_starts(text, "/Expr(") && text_ends(text, ")/")) {
        text[strlen(text) - strlen(")/")] = '\0';
        value->type = CLASSAD_EXPRESSION;
        value->text = text + strlen("/Expr(");
    }
    parser->at = end + 1;
    return 0;
}

static int parse_name(struct parser *parser, struct classad *member)
{
    size_t length = 0;

    if (peek(parser) == '"' && parser->json) {
        if (parse_string(parser, member) < 0)
            return -1;
        member->name = member->text;
        member->text = NULL;
        return take(parser, ':') ? 0 : refuse(parser, "expected ':'");
    }
    while (parser->at[length] && !strchr(SPACE "=;,[]{}\"", parser->at[length]))
        length++;
    member->name = arena_strndup(parser->arena, parser->at, length);
    parser->at += length;
    if (parser->json || !length || !take(parser, '='))
        return refuse(parser, parser->json ? "expected a name" : "expected 'Name = value'");
    return 0;
}

static int parse_members(struct parser *parser, struct classad *value)
{
    char closing = *parser->at == '{' ? '}' : ']';
    bool is_ad = (closing == '}') == parser->json;

    if (++parser->depth > CLASSAD_DEEPEST_NESTING)
        return refuse(parser, "values are nested too deeply");
    parser->at++;
    value->type = is_ad ? CLASSAD_AD : CLASSAD_LIST;
    while (!take(parser, closing)) {
        struct classad member = {0};

        if ((is_ad && parse_name(parser, &member) < 0) || parse_value(parser, &member) < 0)
            return -1;
        *VECTOR_PUSH(parser->arena, value->members) = member;
        if (!take(parser, is_ad && !parser->json ? ';' : ',') && peek(parser) != closing)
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
            const char *end = string_end(parser, parser->at);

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
    } else if (strcasecmp(word, parser->json ? "null" : "undefined") == 0) {
        value->type = CLASSAD_UNDEFINED;
    } else if (real_parse(word, &value->number) < 0) {
        if (parser->json || !*word)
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
    if (parser->json || !peek(parser) || strchr(",;]}", *parser->at))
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

int classad_parse_json(struct arena *arena, const char *text, struct classad *ad, const char **stop,
                       struct error *err)
{
    struct parser parser = {.arena = arena, .at = text, .json = true};

    *ad = (struct classad){0};
    if (parse_value(&parser, ad) == 0)
        return 0;
    *stop = parser.at;
    return error_set(err, "not JSON: %s", parser.problem);
}
