#include "query/history_load.h"

#include "base/asset.h"
#include "base/text.h"
#include "import/files.h"
#include "import/table_file.h"
#include "import/table_repeats.h"
#include "store/schema.h"

#include <sys/stat.h>

int history_load_intake(struct history *history, struct intake *intake, struct error *err)
{
    struct run_set *batch = &intake->batch;
    run_list runs;

    if (intake_check_mostly_read(intake, err) < 0)
        return -1;
    history->shapes = &intake->shapes;
    history->small_tables = intake->small_tables;
    if (intake->writer) { /* there were too many for memory */
        history->store = &intake->writer->store;
        return intake_flush(intake, err);
    }
    intake_date_waits(intake);
    ranges_trim(&batch->waiting_ranges, &batch->runs, NULL);
    runs = run_list_ordered(batch->arena, &batch->runs);
    if (table_load(history->database, "incoming", &run_type, runs.items, runs.count, err) < 0)
        return -1;
    return database_run(history->database, asset_text("query/source_table.sql"), NULL, err);
}

/* Only a regular file can be looked into and then read again. */
static bool lies_as_table(struct arena *arena, const char *path)
{
    struct error ignored;
    struct input *input;
    struct stat status;
    const char *start;
    size_t length;

    return !text_equal(path, "-") && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           input_open(arena, path, &input, &ignored) == 0 &&
           input_peek(input, 1, &start, &length, &ignored) == 0 && input_plain_path(input) &&
           table_file_starts(start, length);
}

static int load_through_intake(struct history *history, struct intake *intake, const char *path,
                               struct error *err)
{
    return intake_file(intake, path, err) < 0 ? -1 : history_load_intake(history, intake, err);
}

int history_load_file(struct history *history, struct intake *intake, const char *path,
                      struct error *err)
{
    int merged;

    history->source = text_equal(path, "-") ? "standard input" : path;
    if (!lies_as_table(intake->arena, path))
        return load_through_intake(history, intake, path, err);
    if (table_file_attach(history->database, path, intake->options.reading.times.zone, err) < 0 ||
        (merged = table_merge_repeats(history->database, err)) < 0)
        return error_prefix(err, "%s", path);
    if (!merged)
        return load_through_intake(history, intake, path, err);
    history->file = path;
    return 0;
}
