#include "schedulers/anonymize.h"

#include "base/buffer.h"
#include "base/text.h"
#include "schedulers/pseudonyms.h"

#include <string.h>

enum field_kind field_kind_of(const struct rewrite *rewrite, const char *field)
{
    for (const struct field_rule *rule = rewrite->pseudonyms->anonymizer->rules; rule->fields;
         rule++) {
        if ((!rule->labels || text_in_list(rule->labels, rewrite->call->label)) &&
            (*rule->fields == '*' ? text_ends(field, rule->fields + 1)
                                  : text_in_list(rule->fields, field)))
            return rule->kind;
    }
    return FIELD_SECRET;
}

void rewrite_put_field(struct rewrite *rewrite, const char *field, const char *value)
{
    enum field_kind kind = field_kind_of(rewrite, field);

    buffer_add_text(&rewrite->out, pseudonym_of(rewrite->pseudonyms, kind, value ? value : ""));
}

void rewrite_put_row(struct rewrite *rewrite, const text_list *fields, const char *const *values,
                     char separator, const char *ending)
{
    for (size_t i = 0; i < fields->count; i++) {
        if (i)
            buffer_add_char(&rewrite->out, separator);
        rewrite_put_field(rewrite, fields->items[i], values[i]);
    }
    buffer_add_text(&rewrite->out, ending);
}

void rewrite_put_damage(struct rewrite *rewrite)
{
    buffer_add_text(&rewrite->out, "damaged text withheld");
}

void rewrite_json(struct rewrite *rewrite)
{
    const char *key = "";

    for (const char *at = rewrite->text; *at;) {
        const char *start = at, *word;

        if (*at == '"') {
            for (at++; *at && *at != '"'; at += 1 + (*at == '\\' && at[1]))
                continue;
            word = arena_strndup(rewrite->arena, start + 1, (size_t)(at - start - 1));
            at += *at != '\0';
            buffer_add_char(&rewrite->out, '"');
            if (at[strspn(at, " ")] == ':')
                buffer_add_text(&rewrite->out, key = word);
            else
                rewrite_put_field(rewrite, key, word);
            buffer_add_char(&rewrite->out, '"');
        } else if (strchr("{}[],: \n", *at)) {
            buffer_add_char(&rewrite->out, *at++);
        } else {
            at += strcspn(at, "{}[],: \n\"");
            word = arena_strndup(rewrite->arena, start, (size_t)(at - start));
            if (field_kind_of(rewrite, key) == FIELD_SECRET_NUMBER)
                buffer_add_text(&rewrite->out, "0");
            else if (text_in_list("true,false,null", word) ||
                     !word[strspn(word, "0123456789+-.eE")])
                buffer_add_text(&rewrite->out, word);
            else
                buffer_add_text(&rewrite->out, "withheld");
        }
    }
}

static struct capture_call rewrite_call(struct pseudonyms *pseudonyms,
                                        const struct capture_call *call)
{
    struct arena *arena = pseudonyms->arena;
    struct rewrite rewrite = {
        arena, pseudonyms, call,
        memcpy(arena_alloc(arena, call->length + 1), call->output, call->length)};
    struct capture_call result = *call;

    if (call->failure)
        result.failure = pseudonym_of(pseudonyms, FIELD_MIXED, call->failure);
    pseudonyms->anonymizer->rewrite(&rewrite);
    result.command = pseudonym_of(pseudonyms, FIELD_MIXED, call->command);
    result.errors = pseudonym_of(pseudonyms, FIELD_MIXED, call->errors);
    result.length = rewrite.out.length;
    result.output = buffer_finish(&rewrite.out, arena);
    return result;
}

void capture_anonymize(struct arena *arena, struct capture *capture)
{
    struct pseudonyms pseudonyms = {.arena = arena,
                                    .anonymizer = scheduler_named(capture->scheduler)->anonymizer};

    if (capture->caller)
        capture->caller = pseudonym_of(&pseudonyms, FIELD_USER, capture->caller);
    /* The first round only learns the names, so that the second knows them wherever they stand. */
    VECTOR_EACH (call, capture->calls)
        rewrite_call(&pseudonyms, call);
    VECTOR_EACH (call, capture->calls)
        *call = rewrite_call(&pseudonyms, call);
    capture->anonymized = true;
}
