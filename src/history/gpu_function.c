#include "history/gpu_function.h"

#include "history/result.h"
#include "model/gpu_catalogue.h"
#include "model/hostlist.h"

static const char *first_node(struct arena *arena, const char *node_list)
{
    text_list names = {0};
    struct error ignored;

    hostlist_expand(arena, node_list, &names, &ignored);
    return names.count ? names.items[0] : NULL;
}

/* Called from several threads at once. A chunk has few types, so each is looked up once. */
static void look_up(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const struct gpu_catalogue *catalogue = duckdb_scalar_function_get_extra_info(info);
    int64_t *sizes = duckdb_vector_get_data(output);
    struct arena *arena = arena_create();
    struct map by_type = {0};

    duckdb_vector_ensure_validity_writable(output);
    for (idx_t row = 0; row < duckdb_data_chunk_get_size(input); row++) {
        const char *type = vector_text(arena, duckdb_data_chunk_get_vector(input, 0), row),
                   *node = NULL;
        void **earlier = map_place(arena, &by_type, type);

        if (catalogue->nodes.count)
            node =
                first_node(arena, vector_text(arena, duckdb_data_chunk_get_vector(input, 1), row));
        if (node && map_get(&catalogue->by_node, node)) {
            sizes[row] = gpu_catalogue_mem_bytes(catalogue, type, node);
        } else {
            sizes[row] =
                *earlier ? *(int64_t *)*earlier : gpu_catalogue_mem_bytes(catalogue, type, NULL);
            *earlier = &sizes[row];
        }
        duckdb_validity_set_row_validity(duckdb_vector_get_validity(output), row,
                                         known(sizes[row]));
    }
    arena_destroy(arena);
}

int gpu_function_register(struct database *database, const struct config *config, struct error *err)
{
    struct gpu_catalogue *catalogue = ARENA_NEW(database->arena, struct gpu_catalogue);
    duckdb_logical_type text, integer;
    duckdb_scalar_function function;
    duckdb_state state;

    if (gpu_catalogue_load(database->arena, config, catalogue, err) < 0)
        return -1;
    text = duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR);
    integer = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    function = duckdb_create_scalar_function();
    duckdb_scalar_function_set_name(function, "catalogue_gpu_mem_bytes");
    duckdb_scalar_function_add_parameter(function, text);
    duckdb_scalar_function_add_parameter(function, text);
    duckdb_scalar_function_set_return_type(function, integer);
    duckdb_scalar_function_set_special_handling(function);
    duckdb_scalar_function_set_extra_info(function, catalogue, NULL);
    duckdb_scalar_function_set_function(function, look_up);
    state = duckdb_register_scalar_function(database->connection, function);
    duckdb_destroy_scalar_function(&function);
    duckdb_destroy_logical_type(&text);
    duckdb_destroy_logical_type(&integer);
    return state == DuckDBError ? error_set(err, "DuckDB refuses the GPU catalogue") : 0;
}
