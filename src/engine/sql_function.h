/* C functions that queries can call. */
#pragma once

#include "engine/database.h"

enum { SQL_FUNCTION_MOST_PARAMETERS = 4 };

struct sql_function {
    const char *name;
    duckdb_logical_type parameters[SQL_FUNCTION_MOST_PARAMETERS]; /* up to the first NULL */
    duckdb_logical_type repeated; /* if set, any number of these may follow */
    duckdb_logical_type result;
    duckdb_scalar_function_t call;
    void *context;         /* CALL's extra info; it must last as long as the database */
    bool takes_null;       /* otherwise a NULL argument gives NULL */
    bool has_side_effects; /* so that no call is left out */
};

/* The types stay the caller's to destroy. */
int sql_function_register(struct database *database, const struct sql_function *function,
                          struct error *err);
