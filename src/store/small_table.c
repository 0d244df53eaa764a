#include "store/small_table.h"

struct collector {
    struct arena *arena;
    const struct record_type *type;
    small_table *rows;
};

static int collect(void *context, const void *record, struct error *err)
{
    struct collector *collector = context;

    (void)err;
    *VECTOR_PUSH(collector->arena, *collector->rows) =
        record_copy(collector->arena, collector->type, record);
    return 0;
}

int small_table_read(struct arena *arena, struct database *database, const struct store *store,
                     enum store_table table, small_table *rows, struct error *err)
{
    struct collector collector = {arena, store_schemas[table].type, rows};

    VECTOR_EACH (file, store->tables[table]) {
        if (store_read_file(database, store, table, file, NULL, collect, &collector, err) < 0)
            return -1;
    }
    return 0;
}

int small_table_write(struct store_writer *writer, enum store_table table, const small_table *rows,
                      struct error *err)
{
    small_table stored = {0};
    bool is_same;

    if (small_table_read(writer->arena, writer->database, &writer->store, table, &stored, err) < 0)
        return -1;
    is_same = stored.count == rows->count;
    for (size_t i = 0; is_same && i < stored.count; i++)
        is_same = record_equal(store_schemas[table].type, stored.items[i], rows->items[i]);
    return is_same ? 0 : store_replace_table(writer, table, rows->items, rows->count, err);
}
