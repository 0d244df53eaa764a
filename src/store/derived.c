#include "store/derived.h"

#include "base/json.h"
#include "base/map.h"
#include "base/text.h"
#include "store/integrity.h"

#include <unistd.h>

static int64_t integer_in(const json_t *array, size_t place)
{
    const json_t *item = json_array_get(array, place);

    return json_is_integer(item) ? json_integer_value(item) : UNKNOWN;
}

static bool read_year(struct arena *arena, const json_t *entry, struct map *uncovered,
                      struct derived_year *year)
{
    json_t *runs = json_object_get(entry, "of"), *tables = json_object_get(entry, "tables"), *item;
    const char *key;

    json_object_foreach (runs, key, item) {
        void **file = map_place(arena, uncovered, key);

        if (!*file || integer_in(item, 0) < 0)
            return false;
        *file = NULL;
        *VECTOR_PUSH(arena, year->sources) = (struct derived_source){
            key, integer_in(item, 0), integer_in(item, 1), integer_in(item, 2)};
    }
    json_object_foreach (tables, key, item) {
        struct derived_table *table = VECTOR_PUSH(arena, year->tables);

        *table = (struct derived_table){key,
                                        {.name = json_text_at(item, "name"),
                                         .rows = json_integer_at(item, "rows"),
                                         .layout = json_integer_at(item, "recipe"),
                                         .bytes = json_integer_at(item, "bytes"),
                                         .crc32 = json_integer_at(item, "crc32")}};
        if (!store_is_file_name(table->file.name) || !known(table->file.crc32))
            return false;
    }
    return true;
}

void derived_read(struct arena *arena, const json_t *entries, struct store *store)
{
    struct map uncovered = {0};
    size_t covered = 0;
    const char *name;
    bool valid = true;
    json_t *entry;

    if (!entries)
        return;
    VECTOR_EACH (file, store->tables[STORE_RUNS])
        *map_place(arena, &uncovered, file->name) = file;
    json_object_foreach ((json_t *)entries, name, entry) {
        struct derived_year *year = VECTOR_PUSH(arena, store->derived);

        *year = (struct derived_year){name};
        valid &= read_year(arena, entry, &uncovered, year);
        covered += year->sources.count;
    }
    if (!valid || covered != store->tables[STORE_RUNS].count)
        store->derived.count = 0;
}

json_t *derived_json(const struct store *store)
{
    json_t *years = json_object();

    VECTOR_EACH (year, store->derived) {
        json_t *runs = json_object(), *tables = json_object();

        json_object_set_new(years, year->name, json_pack("{so so}", "of", runs, "tables", tables));
        VECTOR_EACH (source, year->sources)
            json_object_set_new(runs, source->name,
                                json_pack("[ooo]", json_known(source->number),
                                          json_known(source->first_time),
                                          json_known(source->last_time)));
        VECTOR_EACH (table, year->tables)
            json_object_set_new(tables, table->name,
                                json_pack("{ss so so so so}", "name", table->file.name, "rows",
                                          json_known(table->file.rows), "recipe",
                                          json_known(table->file.layout), "bytes",
                                          json_known(table->file.bytes), "crc32",
                                          json_known(table->file.crc32)));
    }
    return years;
}

const char *derived_year_of(struct arena *arena, const struct store_file *runs)
{
    return arena_strndup(arena, runs->month, strcspn(runs->month, "-"));
}

const struct store_file *derived_find(struct arena *arena, const struct store *store,
                                      const struct derived_year *year, const char *table,
                                      int64_t recipe)
{
    struct error ignored;

    VECTOR_EACH (each, year->tables) {
        struct store_file *file = &each->file;

        /* One that was examined a while ago may have been replaced and removed since. */
        if (text_equal(each->name, table) && file->layout == recipe &&
            store_examine_file(arena, store, file, &ignored) == 0 && !file->damage &&
            access(store_file_path(arena, store, file->name), R_OK) == 0)
            return file;
    }
    return NULL;
}
