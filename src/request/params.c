#include "request/params.h"

#include "base/clock.h"
#include "base/config.h"
#include "base/text.h"

#include <math.h>

static const char *with_hyphens(struct arena *arena, const char *text)
{
    char *copy = arena_strdup(arena, text);

    for (char *c = copy; *c; c++)
        *c = (char)(*c == '_' ? '-' : *c);
    return copy;
}

const struct param *args_find(const struct args *args, const char *name)
{
    name = with_hyphens(args->arena, name);
    VECTOR_EACH (param, args->params) {
        if (text_equal((*param)->name, name) || text_in_list((*param)->aliases, name))
            return *param;
    }
    return NULL;
}

void args_declare(struct args *args, const struct param *params)
{
    for (; params && params->name; params++) {
        if (!args_find(args, params->name))
            *VECTOR_PUSH(args->arena, args->params) = params;
    }
}

int args_unknown(const struct args *args, const char *name, struct error *err)
{
    text_list names = {0};
    const char *nearest;

    VECTOR_EACH (param, args->params)
        *VECTOR_PUSH(args->arena, names) = (*param)->name;
    nearest = text_nearest(name, &names);
    if (nearest)
        return error_usage(err, "unknown option '--%s'; did you mean '--%s'?", name, nearest);
    return error_usage(err, "unknown option '--%s'; --help lists them", name);
}

bool param_is_local(const struct param *param)
{
    return param->type == PARAM_PATH || (param->flags & PARAM_LOCAL);
}

static int whole_parse(const struct param *param, const char *text, int64_t *value)
{
    if (param->type == PARAM_BYTES)
        return bytes_parse(text, GIB, value);
    if (param->type == PARAM_DURATION)
        return duration_parse(text, param->bare_unit_s ? param->bare_unit_s : 1, value);
    return *text == '-' ? -1 : integer_parse(text, value);
}

/* What the parameter takes, if TEXT is not that; else NULL. */
static const char *expectation(const struct param *param, const char *text)
{
    int64_t whole;
    double real;
    bool on;

    switch (param->type) {
    case PARAM_SWITCH:
        return switch_parse(text, &on) < 0 ? "true or false" : NULL;
    case PARAM_INTEGER:
        return whole_parse(param, text, &whole) < 0 ? "a whole number of 0 or more" : NULL;
    case PARAM_NUMBER:
        return real_parse(text, &real) < 0 || real < 0 ? "a number of 0 or more" : NULL;
    case PARAM_BYTES:
        return whole_parse(param, text, &whole) < 0 ? "a size such as 64G" : NULL;
    case PARAM_DURATION:
        return whole_parse(param, text, &whole) < 0 ? "a duration such as 90m, 8h or 1-12:00"
                                                    : NULL;
    case PARAM_TIME:
        return time_parse_typed(text, clock_now(), &whole) < 0
                   ? "a time such as 2026-03-01, '2026-03-01 14:30', 2026-Q4, 'last month' or '3d "
                     "ago'"
                   : NULL;
    default:
        return *text || (param->flags & PARAM_POSITIONAL) ? NULL : "a value";
    }
}

static int match_choice(struct arena *arena, const struct param *param, const char **text,
                        struct error *err)
{
    text_list choices = text_split(arena, param->choices, ',');

    VECTOR_EACH (choice, choices) {
        if (text_equal(with_hyphens(arena, *choice), with_hyphens(arena, *text))) {
            *text = *choice;
            return 0;
        }
    }
    return error_usage(err, "--%s takes %s, not '%s'%s", param->name,
                       text_join(arena, &choices, ", "), *text,
                       text_suggest(arena, *text, &choices));
}

int args_add(struct args *args, const struct param *param, const char *text, struct error *err)
{
    const char *expected = expectation(param, text);

    if (expected)
        return error_usage(err, "--%s takes %s, not '%s'", param->name, expected, text);
    if (param->type == PARAM_CHOICE && match_choice(args->arena, param, &text, err) < 0)
        return -1;
    *VECTOR_PUSH(args->arena, args->given) = (struct arg){param, text};
    return 0;
}

int args_check_required(const struct args *args, struct error *err)
{
    VECTOR_EACH (item, args->params) {
        const struct param *param = *item;

        if (!(param->flags & PARAM_REQUIRED) || args_given(args, param->name))
            continue;
        if (param->flags & PARAM_POSITIONAL)
            return error_usage(err, "%s is missing: %s", param->value_name, param->help);
        return error_usage(err, "--%s is missing: %s", param->name, param->help);
    }
    return 0;
}

static const char *last_given(const struct args *args, const struct param *param)
{
    const char *text = NULL;

    VECTOR_EACH (arg, args->given) {
        if (arg->param == param)
            text = arg->text;
    }
    return text;
}

bool args_given(const struct args *args, const char *name)
{
    return last_given(args, args_find(args, name)) != NULL;
}

text_list args_all(const struct args *args, const char *name)
{
    const struct param *param = args_find(args, name);
    text_list values = {0};

    VECTOR_EACH (arg, args->given) {
        if (arg->param == param)
            *VECTOR_PUSH(args->arena, values) = arg->text;
    }
    if (!values.count && param && param->fallback)
        *VECTOR_PUSH(args->arena, values) = param->fallback;
    if (param && param->type == PARAM_LIST)
        return text_split(args->arena, text_join(args->arena, &values, ","), ',');
    return values;
}

const char *args_text(const struct args *args, const char *name)
{
    text_list values = args_all(args, name);

    if (!values.count)
        return NULL;
    if (args_find(args, name)->type == PARAM_LIST)
        return text_join(args->arena, &values, ",");
    return values.items[values.count - 1];
}

bool args_switch(const struct args *args, const char *name)
{
    const char *text = args_text(args, name);
    bool on = false;

    return text && switch_parse(text, &on) == 0 && on;
}

int64_t args_integer(const struct args *args, const char *name)
{
    const char *text = args_text(args, name);
    int64_t value;

    return text && whole_parse(args_find(args, name), text, &value) == 0 ? value : UNKNOWN;
}

double args_number(const struct args *args, const char *name)
{
    const char *text = args_text(args, name);
    double value;

    return text && real_parse(text, &value) == 0 ? value : NAN;
}

int64_t args_time(const struct args *args, const char *name, int64_t now)
{
    const char *text = args_text(args, name);
    int64_t time;

    return text && time_parse_typed(text, now, &time) == 0 ? time : UNKNOWN;
}
