#include "query/run_function.h"

#include "base/text.h"
#include "model/run.h"
#include "store/schema.h"

const struct record_type *run_type_of(struct arena *arena, const char *columns)
{
    struct record_type *type = ARENA_NEW(arena, struct record_type);
    struct run *blank = ARENA_NEW(arena, struct run);
    VECTOR(struct field) fields = {0};

    for (const struct field *field = run_type.fields; field < fields_end(&run_type); field++) {
        if (text_in_list(columns, field->name))
            *VECTOR_PUSH(arena, fields) = *field;
    }
    run_init(blank);
    *type = (struct record_type){fields.items, fields.count, run_type.bytes, blank};
    return type;
}

int run_function_define(struct database *database, const char *name, const char *columns,
                        const struct record_type *to, record_mapper *map, struct error *err)
{
    return function_define(database, name, run_type_of(database->arena, columns), to, map, err);
}
