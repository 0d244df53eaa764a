#include "query/node_function.h"

#include "base/text.h"
#include "engine/result.h"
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
    duckdb_scalar_function function = duckdb.create_scalar_function();
    duckdb_state state;

    duckdb.scalar_function_set_name(function, "node_names");
    duckdb.scalar_function_add_parameter(function, text);
    duckdb.scalar_function_set_return_type(function, text);
    duckdb.scalar_function_set_special_handling(function);
    duckdb.scalar_function_set_function(function, expand);
    state = duckdb.register_scalar_function(database->connection, function);
    duckdb.destroy_scalar_function(&function);
    duckdb.destroy_logical_type(&text);
    return state == DuckDBError ? error_set(err, "DuckDB refuses the function for host lists") : 0;
}
