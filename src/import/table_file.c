#include "import/table_file.h"

#include "base/asset.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "import/unity.h"
#include "store/schema.h"

#include <stdio.h>
#include <string.h>

enum { DUCKDB_MAGIC_AT = 8 };

static bool is_duckdb(const char *start, size_t length)
{
    return length >= DUCKDB_MAGIC_AT + 5 && memcmp(start + DUCKDB_MAGIC_AT, "DUCK", 4) == 0 &&
           start[DUCKDB_MAGIC_AT + 7] == '\0';
}

bool table_file_starts(const char *start, size_t length)
{
    return length > 16 && (is_duckdb(start, length) || memcmp(start, "PAR1", 4) == 0);
}

int table_file_path(struct arena *arena, struct input *input, const struct config *config,
                    const char **path, struct error *err)
{
    struct atomic_file copy;
    const char *folder, *bytes;
    size_t length;

    *path = input_plain_path(input);
    if (*path)
        return 0;
    if (folder_temporary(arena, config_text(config, "engine.temporary_dir", NULL), &folder, err) <
        0)
        return -1;
    *path = arena_printf(arena, "%s/input", folder);
    if (atomic_file_open(arena, &copy, *path, 0600, err) < 0)
        return -1;
    do {
        if (input_peek(input, 1, &bytes, &length, err) < 0) {
            atomic_file_abandon(&copy);
            return -1;
        }
        input_skip(input, length);
    } while (length && fwrite(bytes, 1, length, copy.stream) == length);
    return atomic_file_commit(&copy, err);
}

static int attach_database(struct source *source, const char *path, struct error *err)
{
    struct arena *arena = source->database->arena;
    struct table *names;

    if (database_run(source->database,
                     arena_printf(arena, "ATTACH %s AS source (READ_ONLY, TYPE duckdb)",
                                  database_literal(arena, database_file_path(arena, path))),
                     NULL, err) < 0 ||
        database_table(source->database, asset_text("import/table_file_tables.sql"), NULL, &names,
                       err) < 0)
        return -1;
    if (!table_rows(names))
        return error_set(err, "it is a DuckDB database without a table of jobs");
    source->sql = arena_printf(arena, "source.%s", table_text(names, 0, "name"));
    return 0;
}

static int open_source(struct source *source, const char *path, struct error *err)
{
    struct arena *arena = source->database->arena;
    char start[DUCKDB_MAGIC_AT + 8] = {0};
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(start, 1, sizeof(start), file) : 0;

    if (!file)
        return error_system(err, "cannot read it");
    fclose(file);
    source->sql = arena_printf(arena, "read_parquet(%s, hive_partitioning = false)",
                               database_literal(arena, database_file_pattern(arena, path)));
    if (is_duckdb(start, length) && attach_database(source, path, err) < 0)
        return -1;
    return source_describe(source, err);
}

int table_file_attach(struct database *database, const char *path, const struct zone *zone,
                      struct error *err)
{
    struct source source = {database};

    if (open_source(&source, path, err) < 0)
        return -1;
    if (source_column_type(&source, "id") && source_column_type(&source, "source_id"))
        return source_define_runs(&source, source.sql, err);
    if (source_column_type(&source, "JobID"))
        return unity_define_runs(&source, zone, err);
    return error_set(err, "it is a Parquet file, but has no JobID and is no export of muster");
}
