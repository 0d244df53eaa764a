#include "query/node_function.h"

#include "base/text.h"
#include "engine/result.h"
#include "engine/sql_function.h"
#include "model/hostlist.h"

static void expand(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    struct arena *arena = arena_create();

    (void)info;
    duckdb.vector_ensure_validity_writable(output);
    for (idx_t row = 0; row < duckdb.data_chunk_get_size(input); row++) {
        const char *list = vector_text(arena, duckdb.data_chunk_get_vector(input, 0), row);
        text_list names = {0};
        struct error ignored;

        if (hostlist_expand(arena, list, &names, &ignored) == 0 && names.count)
            duckdb.vector_assign_string_element(output, row, text_join(arena, &names, ","));
        else
            duckdb.validity_set_row_invalid(duckdb.vector_get_validity(output), row);
        arena_reset(arena);
    }
    arena_destroy(arena);
}

int node_function_register(struct database *database, struct error *err)
{
    duckdb_logical_type text = duckdb.create_logical_type(DUCKDB_TYPE_VARCHAR);
    struct sql_function function = {.name = "node_names",
                                    .parameters = {text},
                                    .result = text,
                                    .call = expand,
                                    .takes_null = true};
    int rc = sql_function_register(database, &function, err);

    duckdb.destroy_logical_type(&text);
    return rc;
}
