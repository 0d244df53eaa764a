#include "query/gpu_function.h"

#include "base/text.h"
#include "engine/result.h"
#include "engine/sql_function.h"
#include "model/gpu_catalogue.h"
#include "model/hostlist.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_VRAM_GIB = 100000 };

/* One call's rows. Calls come from several threads at once, so they share nothing else. */
struct chunk {
    const struct gpu_catalogue *catalogue;
    struct arena *arena;
    duckdb_vector arguments[SQL_FUNCTION_MOST_PARAMETERS];
    struct map by_type, by_constraints; /* a chunk has few of either, so each is read once */
};

struct function {
    const char *name;
    const char *arguments; /* t is text, i an integer, s a list of GPU counts */
    int64_t (*compute)(struct chunk *chunk, idx_t row);
};

struct bound_function {
    const struct function *function;
    const struct gpu_catalogue *catalogue;
};

static bool has_value(duckdb_vector vector, idx_t row)
{
    return duckdb.validity_row_is_valid(duckdb.vector_get_validity(vector), row);
}

static int64_t integer_at(duckdb_vector vector, idx_t row)
{
    return has_value(vector, row) ? ((int64_t *)duckdb.vector_get_data(vector))[row] : UNKNOWN;
}

static int64_t remembered(struct chunk *chunk, struct map *memory, const char *key,
                          int64_t (*look_up)(struct chunk *, const char *))
{
    int64_t *bytes = map_get(memory, key);

    if (!bytes) {
        bytes = ARENA_NEW(chunk->arena, int64_t);
        *bytes = look_up(chunk, key);
        *map_place(chunk->arena, memory, key) = bytes;
    }
    return *bytes;
}

static int64_t look_up_type(struct chunk *chunk, const char *type)
{
    return gpu_catalogue_mem_bytes(chunk->catalogue, type, NULL);
}

static int64_t type_bytes(struct chunk *chunk, duckdb_vector types, idx_t row)
{
    return remembered(chunk, &chunk->by_type, vector_text(chunk->arena, types, row), look_up_type);
}

/* The configuration may know the first node better than the type's name does. */
static int64_t placed_bytes(struct chunk *chunk, duckdb_vector types, duckdb_vector node_lists,
                            idx_t row)
{
    text_list nodes = {0};
    struct error ignored;

    if (chunk->catalogue->nodes.count)
        hostlist_expand(chunk->arena, vector_text(chunk->arena, node_lists, row), &nodes, &ignored);
    if (nodes.count && map_get(&chunk->catalogue->by_node, nodes.items[0]))
        return gpu_catalogue_mem_bytes(chunk->catalogue, vector_text(chunk->arena, types, row),
                                       nodes.items[0]);
    return type_bytes(chunk, types, row);
}

static int64_t catalogue_bytes(struct chunk *chunk, idx_t row)
{
    return placed_bytes(chunk, chunk->arguments[0], chunk->arguments[1], row);
}

static int64_t mixed_bytes(struct chunk *chunk, duckdb_vector sets, idx_t row)
{
    duckdb_list_entry set = ((duckdb_list_entry *)duckdb.vector_get_data(sets))[row];
    duckdb_vector items = duckdb.list_vector_get_child(sets);
    int64_t total = 0;

    for (idx_t i = set.offset; i < set.offset + set.length; i++)
        total = known_sum(
            total, known_product(integer_at(duckdb.struct_vector_get_child(items, 1), i),
                                 type_bytes(chunk, duckdb.struct_vector_get_child(items, 0), i)));
    return total;
}

static int64_t allocated_bytes(struct chunk *chunk, idx_t row)
{
    int64_t gpus = integer_at(chunk->arguments[0], row);

    if (gpus <= 0)
        return UNKNOWN;
    if (has_value(chunk->arguments[2], row))
        return mixed_bytes(chunk, chunk->arguments[2], row);
    return known_product(gpus, placed_bytes(chunk, chunk->arguments[1], chunk->arguments[3], row));
}

static int64_t least_known(int64_t a, int64_t b)
{
    return known(a) && known(b) ? MIN(a, b) : known_or(a, b);
}

/* Unity's features: vram23, or gpu:a100. */
static int64_t look_up_constraints(struct chunk *chunk, const char *constraints)
{
    char *rest = arena_strdup(chunk->arena, constraints), *word;
    int64_t least = UNKNOWN, gib;

    while ((word = strsep(&rest, " ,&|()[]*'\""))) {
        if (text_starts(word, "vram") && integer_parse(text_after(word, "vram"), &gib) == 0 &&
            gib > 0 && gib < MOST_VRAM_GIB)
            least = least_known(least, gib * GIB);
        else if (text_starts(word, "gpu:"))
            least = least_known(least, look_up_type(chunk, text_after(word, "gpu:")));
    }
    return least;
}

static int64_t requested_bytes(struct chunk *chunk, idx_t row)
{
    int64_t least = UNKNOWN;

    if (has_value(chunk->arguments[0], row))
        least =
            remembered(chunk, &chunk->by_constraints,
                       vector_text(chunk->arena, chunk->arguments[0], row), look_up_constraints);
    if (has_value(chunk->arguments[1], row))
        least = least_known(least, type_bytes(chunk, chunk->arguments[1], row));
    return least;
}

static const struct function functions[] = {
    {"catalogue_gpu_mem_bytes", "tt", catalogue_bytes},
    {"allocated_gpu_mem_bytes", "itst", allocated_bytes},
    {"requested_gpu_mem_bytes", "tt", requested_bytes},
};

static void call(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const struct bound_function *bound = duckdb.scalar_function_get_extra_info(info);
    struct chunk chunk = {.catalogue = bound->catalogue, .arena = arena_create()};
    int64_t *sizes = duckdb.vector_get_data(output);
    idx_t rows = duckdb.data_chunk_get_size(input);

    for (idx_t i = 0; i < duckdb.data_chunk_get_column_count(input); i++)
        chunk.arguments[i] = duckdb.data_chunk_get_vector(input, i);
    duckdb.vector_ensure_validity_writable(output);
    for (idx_t row = 0; row < rows; row++) {
        sizes[row] = bound->function->compute(&chunk, row);
        duckdb.validity_set_row_validity(duckdb.vector_get_validity(output), row,
                                         known(sizes[row]));
    }
    arena_destroy(chunk.arena);
}

static int register_function(struct database *database, struct bound_function *bound,
                             struct error *err)
{
    static const char letters[] = "tis";
    duckdb_logical_type types[] = {duckdb.create_logical_type(DUCKDB_TYPE_VARCHAR),
                                   duckdb.create_logical_type(DUCKDB_TYPE_BIGINT), NULL, NULL};
    struct sql_function function = {.name = bound->function->name,
                                    .result = types[1],
                                    .call = call,
                                    .context = bound,
                                    .takes_null = true};
    const char *arguments = bound->function->arguments;
    int rc;

    types[3] = duckdb.create_struct_type(types, (const char *[]){"type", "count"}, 2);
    types[2] = duckdb.create_list_type(types[3]);
    for (size_t i = 0; arguments[i]; i++)
        function.parameters[i] = types[strchr(letters, arguments[i]) - letters];
    rc = sql_function_register(database, &function, err);
    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        duckdb.destroy_logical_type(&types[i]);
    return rc;
}

int gpu_function_register(struct database *database, const struct config *config, struct error *err)
{
    struct gpu_catalogue *catalogue = ARENA_NEW(database->arena, struct gpu_catalogue);

    if (gpu_catalogue_load(database->arena, config, catalogue, err) < 0)
        return -1;
    for (size_t i = 0; i < ARRAY_LEN(functions); i++) {
        struct bound_function *bound = ARENA_NEW(database->arena, struct bound_function);

        *bound = (struct bound_function){&functions[i], catalogue};
        if (register_function(database, bound, err) < 0)
            return -1;
    }
    return 0;
}
