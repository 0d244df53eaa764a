#include "import/typed_source.h"

#include "base/text.h"
#include "store/schema.h"

#include <strings.h>

int source_describe(struct source *source, struct error *err)
{
    return database_table(source->database,
                          arena_printf(source->database->arena, "DESCRIBE FROM %s", source->sql),
                          NULL, &source->columns, err);
}

const char *source_column_type(const struct source *source, const char *name)
{
    for (size_t row = 0; row < table_rows(source->columns); row++) {
        if (strcasecmp(table_text(source->columns, row, "column_name"), name) == 0)
            return table_text(source->columns, row, "column_type");
    }
    return NULL;
}

void source_add_column(const struct source *source, const char *name, const char *type,
                       struct buffer *sql)
{
    const char *found = source_column_type(source, name);

    buffer_separate(sql, ", ");
    if (!found)
        buffer_printf(sql, "NULL::%s", type);
    else if (text_equal(found, "TIMESTAMP WITH TIME ZONE"))
        buffer_printf(sql, "make_timestamp(epoch_us(\"%s\"))", name);
    else if (text_equal(found, "INTERVAL"))
        buffer_printf(sql, "epoch(\"%s\")::BIGINT%s", name,
                      text_equal(name, "TimeLimit") ? " // 60" : "");
    else if (text_equal(found, "VARCHAR") && text_starts(type, "STRUCT"))
        buffer_printf(sql, "\"%s\"::JSON::%s", name, type);
    else
        buffer_printf(sql, "\"%s\"::%s", name, type);
    buffer_printf(sql, " AS \"%s\"", name);
}

int source_define_runs(const struct source *source, const char *window_sql, struct error *err)
{
    struct arena *arena = source->database->arena;
    struct buffer list = {0};
    const char *columns;

    for (const struct field *field = run_type.fields; field < fields_end(&run_type); field++)
        source_add_column(source, field->name, field_type_sql(arena, field), &list);
    columns = buffer_finish(&list, arena);
    return database_run(
        source->database,
        arena_printf(arena,
                     "CREATE MACRO file_runs() AS TABLE SELECT %s FROM %s;"
                     "CREATE MACRO window_file_runs() AS TABLE SELECT %s FROM %s;"
                     "CREATE MACRO source_runs() AS TABLE FROM file_runs();"
                     "CREATE MACRO window_source_runs() AS TABLE FROM window_file_runs()",
                     columns, source->sql, columns, window_sql),
        NULL, err);
}
