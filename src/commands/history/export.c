/* The history as a file for other tools. */
#include "query/export.h"
#include "base/inputs_seen.h"
#include "base/text.h"
#include "request/output.h"
#include "request/report.h"

#include <string.h>
#include <unistd.h>

/* The words for each format, as --format and as a file's ending. */
static const char *const format_words[] = {
    [EXPORT_CSV] = "csv",
    [EXPORT_TSV] = "tsv",
    [EXPORT_JSONL] = "jsonl,ndjson,json",
    [EXPORT_PARQUET] = "parquet,pq",
    [EXPORT_DUCKDB] = "duckdb,db,ddb",
};

static const struct column written_columns[] = {
    {"table", COLUMN_TEXT, 0, "a table of the database"},
    {"rows", COLUMN_COUNT, 0, "its rows"},
    {"file", COLUMN_TEXT, 0, "where it was written"},
};

static const char *ending_of(const char *path)
{
    const char *dot = strrchr(path, '.');

    return dot && !strchr(dot, '/') ? dot + 1 : "csv";
}

static int read_export(const struct request *request, const char *path, struct export *export,
                       struct error *err)
{
    const struct args *args = &request->args;
    const char *word = args_text(args, "format");
    size_t format = 0;

    if (!word && (args_switch(args, "json") || args_switch(args, "csv")))
        word = args_switch(args, "json") ? "jsonl" : "csv";
    if (!word)
        word = path ? ending_of(path) : "csv";
    while (format < ARRAY_LEN(format_words) && !text_in_list(format_words[format], word))
        format++;
    if (format == ARRAY_LEN(format_words))
        return error_usage(err, "--output: the ending of '%s' names no format; add --format", path);
    *export = (struct export){
        .layout = text_equal(args_text(args, "layout"), "unity") ? LAYOUT_UNITY : LAYOUT_MUSTER,
        .format = (enum export_format)format,
    };
    if (format >= EXPORT_PARQUET && !path && isatty(STDOUT_FILENO))
        return error_usage(err, "%s is not for a terminal; add --output FILE", word);
    return 0;
}

static int write_file(const struct request *request, struct history *history,
                      const struct export *export, const char *path, int64_t *runs,
                      struct error *err)
{
    struct atomic_file file;

    if (output_file_open(request->arena, &file, path, 0666, err) < 0)
        return -1;
    if (export_runs(history, export, request->config, file.stream, runs, err) == 0)
        return atomic_file_commit(&file, err);
    atomic_file_abandon(&file);
    return -1;
}

static int write_tables(const struct request *request, struct document *doc, struct error *err)
{
    const struct args *args = &request->args;
    struct table *written = DOCUMENT_TABLE(doc, "tables", written_columns);
    struct database *database;

    if (!args_given(args, "db") || request->demo_store)
        return error_usage(err, "--all-tables needs --db with a DuckDB file");
    VECTOR_EACH (arg, args->given) {
        if (!text_in_list("all-tables,db,config,csv", arg->param->name))
            return error_usage(err,
                               "--all-tables writes whole tables as CSV, and cannot go with --%s",
                               arg->param->name);
    }
    written->when_empty = "The database has no table.";
    if (database_open(request->arena, request->config, &database, err) < 0 ||
        export_tables(database, args_text(args, "db"), args_text(args, "all-tables"), written,
                      err) < 0)
        return -1;
    return output_document(args, doc, err);
}

static int run(struct request *request, struct error *err)
{
    struct document *doc = document_create(request->arena, "export", request->now);
    const char *path = args_text(&request->args, "output");
    struct history *history;
    struct export export = {0};
    int64_t runs = 0;

    if (args_given(&request->args, "all-tables"))
        return write_tables(request, doc, err);
    if (text_equal(path, "-"))
        path = NULL;
    if (request->demo_store)
        document_note(doc, "Demo: these jobs are made up.");
    if (read_export(request, path, &export, err) < 0 ||
        report_open_quietly(request, doc, &history, err) < 0 ||
        (path ? write_file(request, history, &export, path, &runs, err)
              : export_runs(history, &export, request->config, stdout, &runs, err)) < 0)
        return -1;
    if (path)
        document_note(doc, "Wrote %s to %s.", count_of(request->arena, runs, "run"), path);
    VECTOR_EACH (note, doc->notes)
        output_message(request->arena, "note: ", *note);
    return 0;
}

const struct command export_command = {
    .name = "export",
    .topic = TOPIC_HISTORY,
    .summary = "write the history as CSV, Parquet, JSON lines or a DuckDB file",
    .description = "Writes a row for each run of a job, with the stored columns and those derived "
                   "from them: all of the history unless you name a window or filters. 'muster "
                   "ingest' and --db read the file back.",
    .params =
        (const struct param[]){
            {"output", PARAM_PATH, "FILE", .letter = 'o',
             .help = "write to this file; its ending picks the format"},
            {"format", PARAM_CHOICE, .choices = "csv,tsv,jsonl,json,parquet,duckdb",
             .help = "how to write it; json means jsonl"},
            {"json", PARAM_SWITCH, .help = "the same as --format jsonl"},
            {"csv", PARAM_SWITCH, .help = "the same as --format csv, which is the default"},
            {"layout", PARAM_CHOICE, .choices = "muster,unity", .fallback = "muster",
             .help = "muster's columns, or the 29 of the Unity cluster's table"},
            {"all-tables", PARAM_PATH, "DIR",
             .help = "write each table of the DuckDB file of --db as CSV instead"},
            {0},
        },
    .groups = REPORT_PARAM_GROUPS,
    .examples =
        EXAMPLES({"export -o jobs.parquet", "everything, for pandas or Polars"},
                 {"export --account vision --days-back 30 -o vision.csv", "for a spreadsheet"},
                 {"export --layout unity -o unity.db", "for notebooks written for Unity"}),
    .run = run,
};
