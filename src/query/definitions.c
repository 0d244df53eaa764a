#include "query/definitions.h"

#include "base/asset.h"
#include "base/buffer.h"
#include "base/map.h"
#include "base/text.h"

#include <string.h>
#include <zlib.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
#define CREATE_MACRO "CREATE OR REPLACE MACRO "
#define CONDITION "-- if "

struct definition {
    const char *name;
    const char *sql, *added_sql;
    bool created;
};

struct definitions {
    struct database *database;
    VECTOR(struct definition) macros;
    const char *conditions;
};

static struct definition *find(const struct definitions *definitions, const char *name,
                               size_t length)
{
    VECTOR_EACH (macro, definitions->macros) {
        if (strncmp(macro->name, name, length) == 0 && !macro->name[length])
            return macro;
    }
    return NULL;
}

/* The next macro that the SQL at *AT names, and moves *AT beyond it; NULL at the end. Comments name
 * none, and nor do columns that are called like one. */
static struct definition *next_named(const struct definitions *definitions, const char *sql,
                                     const char **at)
{
    while (*(*at += strcspn(*at, NAME_LETTERS "-"))) {
        const char *name = *at;
        size_t length = strspn(name, NAME_LETTERS);
        struct definition *macro = length ? find(definitions, name, length) : NULL;

        *at += length ? length : text_starts(name, "--") ? strcspn(name, "\n") : 1;
        if (macro && (**at == '(' || name - sql < 4 ||
                      !(text_starts(name - 4, " AS ") || text_starts(name - 4, "sum("))))
            return macro;
    }
    return NULL;
}

static void call_macro(duckdb_replacement_scan_info info, const char *table, void *definitions)
{
    if (find(definitions, table, strlen(table)))
        duckdb.replacement_scan_set_function_name(info, table);
}

struct definitions *definitions_create(struct database *database)
{
    struct definitions *definitions = ARENA_NEW(database->arena, struct definitions);

    *definitions = (struct definitions){.database = database, .conditions = ""};
    definitions_override(definitions, "source_runs", NULL);
    definitions_override(definitions, "window_source_runs", NULL);
    duckdb.add_replacement_scan(database->instance, call_macro, definitions, NULL);
    return definitions;
}

/* A semicolon that ends a line of a comment does not end the statement. */
static const char *statement_end(const char *line)
{
    for (;; line += strcspn(line, "\n") + 1) {
        size_t length = strcspn(line, "\n");

        if (!line[length] || (length && line[length - 1] == ';' && !memmem(line, length, "--", 2)))
            return line + length;
    }
}

void definitions_add(struct definitions *definitions, const char *sql_path)
{
    definitions_add_text(definitions, asset_text(sql_path));
}

void definitions_add_text(struct definitions *definitions, const char *sql)
{
    struct arena *arena = definitions->database->arena;

    for (const char *at = sql; (at = strstr(at, CREATE_MACRO));) {
        const char *name = at + strlen(CREATE_MACRO), *end = statement_end(at);

        if (!find(definitions, name, strspn(name, NAME_LETTERS))) {
            const char *text = arena_strndup(arena, at, (size_t)(end - at));

            *VECTOR_PUSH(arena, definitions->macros) = (struct definition){
                arena_strndup(arena, name, strspn(name, NAME_LETTERS)), text, text};
        }
        at = end;
    }
}

void definitions_override(struct definitions *definitions, const char *name, const char *query)
{
    struct arena *arena = definitions->database->arena;
    struct definition *macro = find(definitions, name, strlen(name));
    const char *sql;

    if (!macro)
        *(macro = VECTOR_PUSH(arena, definitions->macros)) = (struct definition){name, "", ""};
    sql = query ? arena_printf(arena, CREATE_MACRO "%s() AS TABLE %s", name, query)
                : macro->added_sql;
    macro->created &= text_equal(sql, macro->sql);
    macro->sql = sql;
}

void definitions_choose(struct definitions *definitions, const char *conditions)
{
    if (text_equal(definitions->conditions, conditions))
        return;
    definitions->conditions = conditions;
    VECTOR_EACH (macro, definitions->macros)
        macro->created &= !strstr(macro->sql, CONDITION);
}

static const struct binding *find_binding(const struct binding *bindings, const char *name,
                                          size_t length)
{
    for (; bindings && bindings->name; bindings++) {
        if (strncmp(bindings->name, name, length) == 0 && !bindings->name[length])
            return bindings;
    }
    return NULL;
}

static bool holds(const struct definitions *definitions, const struct binding *bindings,
                  const char *condition)
{
    size_t length = strspn(condition, NAME_LETTERS);
    const struct binding *binding = find_binding(bindings, condition, length);

    if (!binding)
        return text_in_list(definitions->conditions, condition);

    if (binding->type == COLUMN_BOOLEAN)
        return binding->value.integer > 0;
    return cell_is_known(&(struct column){.type = binding->type}, binding->value);
}

/* SQL without its comment lines, and without the lines whose condition does not hold. */
static const char *chosen_lines(const struct definitions *definitions, const char *sql,
                                const struct binding *bindings)
{
    struct arena *arena = definitions->database->arena;
    text_list lines = text_split(arena, sql, '\n');
    struct buffer chosen = {0};

    VECTOR_EACH (line, lines) {
        const char *condition = strstr(*line, CONDITION);

        if (text_starts(*line, "--") ||
            (condition && !holds(definitions, bindings, condition + strlen(CONDITION))))
            continue;
        buffer_printf(&chosen, "%s\n", *line);
    }
    return buffer_finish(&chosen, arena);
}

static int run_plain(struct database *database, const char *sql, duckdb_result *result,
                     struct error *err)
{
    if (duckdb.query(database->connection, sql, result) == DuckDBSuccess)
        return 0;
    database_error(duckdb.result_error(result), err);
    duckdb.destroy_result(result);
    return -1;
}

/* DuckDB plans a table macro as it is created, up to the first use of a parameter. So one without
 * gets a parameter, and a use that the optimizer takes out again. */
static const char *unplanned(struct arena *arena, const char *macro)
{
    return text_replace(arena, macro, "() AS TABLE",
                        "(no_rows := 0) AS TABLE WITH unused AS (FROM range(no_rows))");
}

static int create_named(struct definitions *definitions, const char *sql, struct map *visited,
                        struct error *err)
{
    struct definition *macro;

    for (const char *at = sql; (macro = next_named(definitions, sql, &at));) {
        duckdb_result result;
        const char *text;

        if (!*macro->sql || !map_add(definitions->database->arena, visited, macro->name))
            continue;
        text = chosen_lines(definitions, macro->sql, NULL);
        /* What it names may have been overridden since it was created. */
        if (create_named(definitions, text, visited, err) < 0)
            return -1;
        if (macro->created)
            continue;
        if (run_plain(definitions->database, unplanned(definitions->database->arena, text), &result,
                      err) < 0)
            return -1;
        macro->created = true;
        duckdb.destroy_result(&result);
    }
    return 0;
}

static bool reaches(const struct definitions *definitions, const char *sql, const char *name,
                    struct map *visited)
{
    const struct definition *macro;

    for (const char *at = sql; (macro = next_named(definitions, sql, &at));) {
        if (text_equal(macro->name, name) ||
            (map_add(definitions->database->arena, visited, macro->name) &&
             reaches(definitions, macro->sql, name, visited)))
            return true;
    }
    return false;
}

bool definitions_reach(const struct definitions *definitions, const char *sql, const char *name)
{
    return reaches(definitions, sql, name, &(struct map){0});
}

static uLong add_to_checksum(const struct definitions *definitions, const char *sql, uLong checksum,
                             struct map *visited)
{
    const struct definition *macro;

    checksum = crc32_z(checksum, (const Bytef *)sql, strlen(sql));
    for (const char *at = sql; (macro = next_named(definitions, sql, &at));) {
        if (map_add(definitions->database->arena, visited, macro->name))
            checksum = add_to_checksum(definitions, macro->added_sql, checksum, visited);
    }
    return checksum;
}

int64_t definitions_checksum(const struct definitions *definitions, const char *sql)
{
    return (int64_t)add_to_checksum(definitions, sql, 0, &(struct map){0});
}

static const char *sql_type(const struct binding *binding)
{
    if (binding->list)
        return "VARCHAR[]";
    switch (binding->type) {
    case COLUMN_TEXT:
        return "VARCHAR";
    case COLUMN_BOOLEAN:
        return "BOOLEAN";
    case COLUMN_TIME:
        return "TIMESTAMP";
    case COLUMN_NUMBER:
        return "DOUBLE";
    default:
        return "BIGINT";
    }
}

/* Binds each $NAME to a variable, and gives SQL that reads the variables instead. */
static int bind_variables(struct database *database, const char **sql,
                          const struct binding *bindings, struct error *err)
{
    struct arena *arena = database->arena;
    struct buffer query = {0}, settings = {0};
    struct map bound = {0};

    for (const char *at = *sql; *at; at++) {
        size_t length = *at == '$' ? strspn(at + 1, NAME_LETTERS) : 0;
        const struct binding *binding = length ? find_binding(bindings, at + 1, length) : NULL;

        if (!binding) {
            buffer_add_char(&query, *at);
            continue;
        }
        if (map_add(arena, &bound, binding->name))
            buffer_printf(&settings, "SET VARIABLE bound_%s = $%s::%s;", binding->name,
                          binding->name, sql_type(binding));
        buffer_printf(&query, "(getvariable('bound_%s'))", binding->name);
        at += length;
    }
    *sql = buffer_finish(&query, arena);
    return bound.count ? database_run(database, buffer_finish(&settings, arena), bindings, err) : 0;
}

int definitions_resolve(struct definitions *definitions, const char **sql,
                        const struct binding *bindings, struct error *err)
{
    struct map visited = {0};

    *sql = chosen_lines(definitions, *sql, bindings);
    if (create_named(definitions, *sql, &visited, err) < 0)
        return -1;
    return bind_variables(definitions->database, sql, bindings, err);
}

int definitions_query(struct definitions *definitions, const char *sql,
                      const struct binding *bindings, duckdb_result *result, struct error *err)
{
    return definitions_resolve(definitions, &sql, bindings, err) < 0
               ? -1
               : run_plain(definitions->database, sql, result, err);
}
