#include "query/run_function.h"

#include "base/text.h"
#include "model/run.h"
#include "store/schema.h"

int run_function_define(struct database *database, const char *name, const char *columns,
                        const struct record_type *to, record_mapper *map, struct error *err)
{
    struct record_type *from = ARENA_NEW(database->arena, struct record_type);
    struct run *blank = ARENA_NEW(database->arena, struct run);
    VECTOR(struct field) fields = {0};

    for (const struct field *field = run_type.fields; field < fields_end(&run_type); field++) {
        if (text_in_list(columns, field->name))
            *VECTOR_PUSH(database->arena, fields) = *field;
    }
    *from = (struct record_type){fields.items, fields.count, run_type.bytes};
    run_init(blank);
    return function_define(database, name, from, blank, to, map, err);
}
