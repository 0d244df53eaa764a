#include "schedulers/csv_runs.h"

#include "base/text.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { SAMPLE_BYTES = 256 * 1024 };

/* Whether the file stops within a value that is read. Some editors save no last line end. */
static bool may_be_cut(const struct csv_layout *layout, const struct csv_row *row)
{
    int last = (int)row->csv->fields.count - 1;

    for (size_t i = 0; input_line_is_open(row->csv->input) && i < layout->heading_count; i++) {
        if (row->columns[i] == last && csv_field(row->csv, last))
            return !text_ends(row->csv->record, "\"");
    }
    return false;
}

static int add_open_row(const struct csv_row *row, const struct run *run, struct error *err)
{
    struct run_sink *sink = row->sink;

    if (run_times_disagree(run))
        return sink->reject(sink, run->line, row->csv->record, "the file is cut short there", err);
    sink->note(sink, OPEN_END_NOTE);
    return sink->add(sink, run, err);
}

static int read_rows(const struct csv_layout *layout, struct csv *csv, struct csv_row *row,
                     struct error *err)
{
    struct run_sink *sink = row->sink;
    struct error cause;
    struct run run;
    int rc;

    while ((rc = csv_next(csv, err)) > 0) {
        arena_reset(row->arena);
        run_init(&run);
        run.line = csv->line;
        if (csv->fault)
            rc = sink->reject(sink, csv->line, csv->record, csv->fault, err);
        else if (layout->read(row, &run, &cause) < 0)
            rc = run_sink_refuse(sink, csv->line, csv->record, &cause, err);
        else if (!run.id || (!strpbrk(run.id, "0123456789") &&
                             !known(run_first_time(&run)))) /* as in a row of totals */
            rc = sink->reject(sink, csv->line, csv->record, "it has no job id", err);
        else if (may_be_cut(layout, row))
            rc = add_open_row(row, &run, err);
        else
            rc = sink->add(sink, &run, err);
        if (rc < 0)
            break;
    }
    return rc;
}

/* Returns 1, 0 or -1, and takes nothing. */
static int has_layout(struct arena *arena, const struct csv_layout *layout, struct input *input,
                      struct error *err)
{
    const char *sample;
    struct csv *csv;
    size_t length;
    int rc;

    if (input_peek(input, SAMPLE_BYTES, &sample, &length, err) < 0)
        return -1;
    rc = csv_open(arena, input_of_text(arena, "", sample, MIN(length, SAMPLE_BYTES)), layout->ids,
                  &csv, err);
    return rc > 0 ? csv_column(csv, layout->marks) != CSV_NO_COLUMN : rc;
}

int csv_runs_read(const struct csv_layout *layout, const void *context, struct input *input,
                  const struct reading *reading, struct run_sink *sink, struct error *err)
{
    struct arena *arena = arena_create();
    int *columns = ARENA_ARRAY(arena, int, layout->heading_count);
    struct csv_row row = {arena_create(), NULL, reading, sink, columns, context};
    struct csv *csv = NULL;
    int rc = has_layout(arena, layout, input, err);

    if (rc > 0)
        rc = csv_open(arena, input, layout->ids, &csv, err);
    row.csv = csv;
    for (size_t i = 0; rc > 0 && i < layout->heading_count; i++)
        columns[i] = csv_column(csv, layout->headings[i]);
    if (rc > 0 && read_rows(layout, csv, &row, err) < 0)
        rc = -1;
    arena_destroy(row.arena);
    arena_destroy(arena);
    return rc;
}

const char *csv_row_text(const struct csv_row *row, size_t heading)
{
    const char *text = csv_field(row->csv, row->columns[heading]);

    return text && text_in_list("NULL,null,NaN,nan,NaT,None,N/A,n/a,#N/A,<NA>,-", text) ? NULL
                                                                                        : text;
}

bool csv_row_has(const struct csv_row *row, size_t heading)
{
    return row->columns[heading] != CSV_NO_COLUMN;
}

static int invalid(const struct csv_row *row, size_t heading, struct error *err)
{
    return error_set(err, "invalid %s '%.40s'", row->csv->headings.items[row->columns[heading]],
                     csv_row_text(row, heading));
}

int csv_row_number(const struct csv_row *row, size_t heading, double *number, struct error *err)
{
    const char *text = csv_row_text(row, heading);

    *number = NAN;
    if (text &&
        (csv_number_parse(text, row->csv->delimiter, number) < 0 || *number < 0 || *number > 9e18))
        return invalid(row, heading, err);
    return 0;
}

int csv_row_integer(const struct csv_row *row, size_t heading, int64_t *integer, struct error *err)
{
    const char *text = csv_row_text(row, heading);
    double number;

    if (text && integer_parse(text, integer) == 0 && *integer >= 0)
        return 0;
    if (text && csv_whole_parse(text, integer) == 0)
        return 0;
    if (csv_row_number(row, heading, &number, err) < 0)
        return -1;
    *integer = isnan(number) ? UNKNOWN : llround(number);
    return 0;
}

int csv_row_time(const struct csv_row *row, size_t heading, struct moments *time, struct error *err)
{
    const char *text = csv_row_text(row, heading);

    *time = MOMENTS_OF(UNKNOWN);
    if (!text || text_starts(text, "0001-") || text_starts(text, "1970-01-01") ||
        saved_time_parse(&row->reading->times, text, time, err) == 0)
        return 0;
    return err->wrong_usage ? -1 : invalid(row, heading, err);
}

int csv_row_truth(const struct csv_row *row, size_t heading, enum truth *truth, struct error *err)
{
    const char *text = csv_row_text(row, heading);
    bool is_true = false;

    if (text && switch_parse(text, &is_true) < 0)
        return invalid(row, heading, err);
    *truth = !text ? TRUTH_UNKNOWN : is_true ? TRUTH_YES : TRUTH_NO;
    return 0;
}
