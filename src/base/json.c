#include "base/json.h"

#include "base/file.h"

#include <math.h>

static void release(void *value)
{
    json_decref(value);
}

json_t *json_keep(struct arena *arena, json_t *value)
{
    arena_defer(arena, release, value);
    return value;
}

int json_parse(struct arena *arena, const char *text, size_t length, json_t **value,
               struct error *err)
{
    json_error_t problem;

    *value = json_keep(arena, json_loadb(text, length, 0, &problem));
    return *value ? 0 : error_set(err, "line %d: not JSON: %s", problem.line, problem.text);
}

int json_read_file(struct arena *arena, const char *path, json_t **value, struct error *err)
{
    size_t length;
    char *text;

    if (file_read(arena, path, &text, &length, err) < 0)
        return -1;
    return json_parse(arena, text, length, value, err) < 0 ? error_prefix(err, "%s", path) : 0;
}

int json_write_file(struct arena *arena, const char *path, const json_t *value, unsigned mode,
                    struct error *err)
{
    struct atomic_file file;

    if (atomic_file_open(arena, &file, path, mode, err) < 0)
        return -1;
    if (json_dumpf(value, file.stream, JSON_INDENT(1)) < 0 && !ferror(file.stream)) {
        atomic_file_abandon(&file);
        return error_set(err, "cannot write '%s': its content is not valid JSON", path);
    }
    fputc('\n', file.stream);
    return atomic_file_commit(&file, err);
}

const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

int64_t json_integer_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    if (json_is_integer(value))
        return json_integer_value(value);
    if (json_is_real(value) && fabs(json_real_value(value)) < 9e18)
        return llround(json_real_value(value));
    return UNKNOWN;
}

json_t *json_known(int64_t value)
{
    return known(value) ? json_integer(value) : json_null();
}
