/* SQL macros that are created when a query first names them, and queries that are planned once.
 *
 * Creating every macro, and DuckDB's planning of a prepared statement once when it is prepared and
 * again when it runs, would take longer than most reports take to read their rows. */
#pragma once

#include "engine/database.h"

struct definitions;

/* From now on, `FROM name` means `FROM name()` for the table macros that were added, and for the
 * sources of query/views.sql. */
struct definitions *definitions_create(struct database *database);
/* Adds the statements of an embedded file, each a CREATE OR REPLACE MACRO that ends its line. */
void definitions_add(struct definitions *definitions, const char *sql_path);
void definitions_add_text(struct definitions *definitions, const char *sql);
/* Until further notice the table macro NAME() is QUERY; or if that is NULL, what was added. */
void definitions_override(struct definitions *definitions, const char *name, const char *query);
/* A line that ends in "-- if NAME" counts only while NAME is in the comma list CONDITIONS. */
void definitions_choose(struct definitions *definitions, const char *conditions);
/* Whether SQL names the macro NAME, itself or through macros. */
bool definitions_reach(const struct definitions *definitions, const char *sql, const char *name);
/* Of SQL and the macros that it reaches, as they were added. */
int64_t definitions_checksum(const struct definitions *definitions, const char *sql);
/* Like database_query(), but only the last statement of SQL may be a SELECT. A line that adds an
 * optional condition, and so starts with AND, may end in "-- if NAME" for a binding that is true or
 * known. */
int definitions_query(struct definitions *definitions, const char *sql,
                      const struct binding *bindings, duckdb_result *result, struct error *err);
/* Only makes SQL one that runs as it is. */
int definitions_resolve(struct definitions *definitions, const char **sql,
                        const struct binding *bindings, struct error *err);
