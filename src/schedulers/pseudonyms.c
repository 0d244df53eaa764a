#include "schedulers/pseudonyms.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

static bool is_blank(const struct pseudonyms *pseudonyms, const char *value)
{
    return !*value || (pseudonyms->anonymizer->text_of && !pseudonyms->anonymizer->text_of(value));
}

static const char *one_name(struct pseudonyms *pseudonyms, enum field_kind kind, const char *name)
{
    static const char *const stems[FIELD_KINDS] = {
        [FIELD_USER] = "user",       [FIELD_ACCOUNT] = "account",
        [FIELD_QOS] = "qos",         [FIELD_RESERVATION] = "reservation",
        [FIELD_CLUSTER] = "cluster", [FIELD_JOB_NAME] = "job",
    };
    struct map *map = kind == FIELD_JOB_NAME ? &pseudonyms->job_names : &pseudonyms->names;
    void **place;

    if (is_blank(pseudonyms, name) || text_equal(name, "root") ||
        text_in_list(pseudonyms->anonymizer->common_names, name))
        return name;
    place = map_place(pseudonyms->arena, map, name);
    if (!*place)
        *place = arena_printf(pseudonyms->arena, "%s%d", stems[kind], ++pseudonyms->counts[kind]);
    return *place;
}

/* An item may be "-bob", "bob(1002)" or "bob@domain". */
static const char *names_in(struct pseudonyms *pseudonyms, enum field_kind kind, const char *list)
{
    struct arena *arena = pseudonyms->arena;
    text_list items = text_split(arena, list, ',');

    VECTOR_EACH (item, items) {
        int signs = (int)strspn(*item, "+-");
        const char *name = *item + signs, *rest = *name ? name + 1 + strcspn(name + 1, "(@") : name;

        *item = arena_printf(
            arena, "%.*s%s%s", signs, *item,
            one_name(pseudonyms, kind, arena_strndup(arena, name, (size_t)(rest - name))),
            *rest == '(' ? "(0)" : "");
    }
    return text_join(arena, &items, ",");
}

/* Both parts may hold dots, so the user is the longest end that is known as a name. */
static const char *group_and_user(struct pseudonyms *pseudonyms, const char *value)
{
    char *group = arena_strndup(pseudonyms->arena, value, strcspn(value, "@"));
    char *dot = map_get(&pseudonyms->names, group) ? NULL : strchr(group, '.');

    while (dot && !map_get(&pseudonyms->names, dot + 1) && strchr(dot + 1, '.'))
        dot = strchr(dot + 1, '.');
    if (!dot)
        return one_name(pseudonyms, FIELD_USER, group);
    *dot = '\0';
    return arena_printf(pseudonyms->arena, "%s.%s", one_name(pseudonyms, FIELD_ACCOUNT, group),
                        one_name(pseudonyms, FIELD_USER, dot + 1));
}

static bool is_in_word(const char *c)
{
    return isalnum((unsigned char)*c) || (*c & 0x80) ||
           (*c && strchr("._-", *c) && isalnum((unsigned char)c[1]));
}

static const char *without_known_names(struct pseudonyms *pseudonyms, const char *text)
{
    struct buffer out = {0};

    while (*text) {
        size_t length = 0;
        const char *word, *pseudonym;

        while (is_in_word(text + length))
            length++;
        word = arena_strndup(pseudonyms->arena, text, length ? length : 1);
        pseudonym = map_get(&pseudonyms->names, word);
        buffer_add_text(&out, pseudonym ? pseudonym : word);
        text += strlen(word);
    }
    return buffer_finish(&out, pseudonyms->arena);
}

const char *pseudonym_of(struct pseudonyms *pseudonyms, enum field_kind kind, const char *value)
{
    switch (kind) {
    case FIELD_SECRET:
    case FIELD_SECRET_NUMBER:
        return "";
    case FIELD_PLAIN:
        return value;
    case FIELD_MIXED:
        return without_known_names(pseudonyms, value);
    case FIELD_TEXT:
        return is_blank(pseudonyms, value) ? value : "withheld";
    case FIELD_GROUP_AND_USER:
        return group_and_user(pseudonyms, value);
    case FIELD_JOB_NAME:
        return one_name(pseudonyms, kind, value);
    default:
        return names_in(pseudonyms, kind, value);
    }
}
