#include "engine/sql_function.h"

int sql_function_register(struct database *database, const struct sql_function *function,
                          struct error *err)
{
    duckdb_scalar_function scalar = duckdb.create_scalar_function();
    duckdb_state state;

    duckdb.scalar_function_set_name(scalar, function->name);
    for (size_t i = 0; i < ARRAY_LEN(function->parameters) && function->parameters[i]; i++)
        duckdb.scalar_function_add_parameter(scalar, function->parameters[i]);
    if (function->repeated)
        duckdb.scalar_function_set_varargs(scalar, function->repeated);
    duckdb.scalar_function_set_return_type(scalar, function->result);
    duckdb.scalar_function_set_function(scalar, function->call);
    if (function->context)
        duckdb.scalar_function_set_extra_info(scalar, function->context, NULL);
    if (function->takes_null)
        duckdb.scalar_function_set_special_handling(scalar);
    if (function->has_side_effects)
        duckdb.scalar_function_set_volatile(scalar);
    state = duckdb.register_scalar_function(database->connection, scalar);
    duckdb.destroy_scalar_function(&scalar);
    if (state == DuckDBError)
        return error_set(err, "DuckDB refuses the function %s", function->name);
    return 0;
}
