#include "import/text_table.h"

#include "base/json.h"
#include "base/json_items.h"
#include "base/text.h"
#include "engine/record.h"
#include "schedulers/csv_runs.h"
#include "store/schema.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { SAMPLE_BYTES = 64 * 1024 };

struct json_reader {
    struct arena *arena; /* for one record */
    const struct reading *reading;
    struct run_sink *sink;
};

static int read_object(const struct json_reader *reader, const struct record_type *type,
                       const json_t *object, void *record, struct error *err);

/* A list may also be the text of one. */
static int read_list(const struct json_reader *reader, const struct field *field,
                     const json_t *value, record_list *list, struct error *err)
{
    const struct record_type *type = field->items;
    json_t *parsed;

    if (json_is_string(value)) {
        if (json_parse(reader->arena, json_string_value(value), json_string_length(value), &parsed,
                       err) < 0)
            return error_set(err, "invalid %s", field->name);
        value = parsed;
    }
    if (!json_is_array(value))
        return error_set(err, "invalid %s", field->name);
    list->count = list->capacity = json_array_size(value);
    list->items = arena_alloc(reader->arena, list->count * type->bytes);
    for (size_t i = 0; i < list->count; i++) {
        record_clear(type, list->items + i * type->bytes);
        if (read_object(reader, type, json_array_get(value, i), list->items + i * type->bytes,
                        err) < 0)
            return -1;
    }
    return 0;
}

static bool read_scalar(const struct json_reader *reader, enum field_type type, const json_t *value,
                        void *place)
{
    struct moments time;
    struct error ignored;

    if (type == FIELD_TEXT && json_is_string(value))
        *(const char **)place = json_string_value(value);
    else if (type == FIELD_TEXT && json_is_integer(value))
        *(const char **)place = arena_printf(reader->arena, "%lld", json_integer_value(value));
    else if (type == FIELD_INTEGER && json_is_integer(value))
        *(int64_t *)place = json_integer_value(value);
    else if (type == FIELD_INTEGER && json_is_real(value) && fabs(json_real_value(value)) < 9e18)
        *(int64_t *)place = llround(json_real_value(value));
    else if (type == FIELD_REAL && json_is_number(value))
        *(double *)place = json_number_value(value);
    else if (type == FIELD_TRUTH && json_is_boolean(value))
        *(enum truth *)place = json_is_true(value) ? TRUTH_YES : TRUTH_NO;
    else if (type == FIELD_TIME && json_is_string(value) &&
             saved_time_parse(&reader->reading->times, json_string_value(value), &time, &ignored) ==
                 0)
        *(int64_t *)place = time.early;
    else
        return false;
    return true;
}

static int read_object(const struct json_reader *reader, const struct record_type *type,
                       const json_t *object, void *record, struct error *err)
{
    for (const struct field *field = type->fields; field < fields_end(type); field++) {
        const json_t *value = json_object_get(object, field->name);
        void *place = (char *)record + field->offset;

        if (!value || json_is_null(value))
            continue;
        if (field->type == FIELD_LIST ? read_list(reader, field, value, place, err) < 0
                                      : !read_scalar(reader, field->type, value, place))
            return error_set(err, "invalid %s", field->name);
    }
    return 0;
}

static int take_item(void *context, const struct json_item *item, struct error *err)
{
    const struct json_reader *reader = context;
    struct error cause;
    struct run run;

    arena_reset(reader->arena);
    run_init(&run);
    run.line = item->line;
    if (!item->value)
        return reader->sink->reject(reader->sink, item->line, item->text, item->fault, err);
    if (read_object(reader, &run_type, item->value, &run, &cause) < 0)
        return reader->sink->reject(reader->sink, item->line, item->text, cause.text, err);
    return reader->sink->add(reader->sink, &run, err);
}

int export_read_json(struct input *input, const struct reading *reading, struct run_sink *sink,
                     struct error *err)
{
    static const char mark[] = "\"source_id\"", tables[] = "\"tables\"";
    struct json_reader reader = {NULL, reading, sink};
    const char *sample, *first_run;
    size_t length;
    int rc;

    if (input_peek(input, SAMPLE_BYTES, &sample, &length, err) < 0)
        return -1;
    first_run = memmem(sample, MIN(length, SAMPLE_BYTES), mark, strlen(mark));
    if (!first_run || !strchr("{[", sample[strspn(sample, " \t\r\n")]))
        return 0;
    reader.arena = arena_create();
    rc = json_items_read(
        input,
        memmem(sample, (size_t)(first_run - sample), tables, strlen(tables)) ? "runs,jobs" : NULL,
        take_item, &reader, err);
    arena_destroy(reader.arena);
    return rc < 0 ? -1 : 1;
}

int record_read_cell(const struct csv_row *row, const struct record_type *type, size_t index,
                     void *record, struct error *err)
{
    const struct json_reader reader = {row->arena, row->reading, row->sink};
    const struct field *field = &type->fields[index];
    void *place = (char *)record + field->offset;
    const char *text = csv_field(row->csv, row->columns[index]);
    struct moments time;

    switch (field->type) {
    case FIELD_TEXT:
        *(const char **)place = csv_unguarded(text);
        return 0;
    case FIELD_INTEGER:
        return csv_row_integer(row, index, place, err);
    case FIELD_REAL:
        return csv_row_number(row, index, place, err);
    case FIELD_TRUTH:
        return csv_row_truth(row, index, place, err);
    case FIELD_TIME:
        if (csv_row_time(row, index, &time, err) < 0)
            return -1;
        *(int64_t *)place = time.early;
        return 0;
    default:
        return read_list(&reader, field, json_keep(row->arena, json_string_nocheck(text)), place,
                         err);
    }
}

static int read_row(const struct csv_row *row, struct run *run, struct error *err)
{
    for (size_t i = 0; i < run_type.field_count; i++) {
        if (csv_field(row->csv, row->columns[i]) &&
            record_read_cell(row, &run_type, i, run, err) < 0)
            return -1;
    }
    /* A data frame takes a column of plain ids for numbers, and may save 101 as 101.0. */
    if (run->id && !strchr(run->id, '.') && run->source_id && text_ends(run->source_id, ".0"))
        run->source_id = arena_strndup(row->arena, run->source_id, strcspn(run->source_id, "."));
    return 0;
}

const char *const *record_headings(struct arena *arena, const struct record_type *type)
{
    const char **headings = ARENA_ARRAY(arena, const char *, type->field_count);

    for (size_t i = 0; i < type->field_count; i++)
        headings[i] = type->fields[i].name;
    return headings;
}

int export_read_csv(struct input *input, const struct reading *reading, struct run_sink *sink,
                    struct error *err)
{
    struct arena *arena = arena_create();
    int rc = csv_runs_read(
        &(struct csv_layout){"id", "source_id,elapsed_s,submit_time,start_time,cpus",
                             record_headings(arena, &run_type), run_type.field_count, read_row},
        NULL, input, reading, sink, err);

    arena_destroy(arena);
    return rc;
}
