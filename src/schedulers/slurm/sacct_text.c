/* Finds the header in the text of sacct, and puts its lines together into records. */
#include "base/buffer.h"
#include "base/csv.h"
#include "base/text.h"
#include "schedulers/slurm/sacct.h"
#include "schedulers/slurm/sacct_ending.h"
#include "schedulers/slurm/sacct_jobs.h"
#include "schedulers/slurm/sacct_layout.h"
#include "schedulers/slurm/sacct_row.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum { HEADER_SEARCH_BYTES = 64 * 1024, MOST_RECORD_LINES = 1000, RULE_SEARCH_BYTES = 4096 };

struct reader {
    struct arena *arena;
    struct arena *scratch;
    struct input *input;
    struct run_sink *sink;
    const struct reading *reading;
    struct sacct_jobs *jobs;
    struct sacct_layout layout;
    struct buffer unfinished; /* lines that do not yet add up to a record */
    int64_t unfinished_line;
    size_t unfinished_fields;
    bool is_cut[SACCT_UNUSED];
    bool has_short_rows;
    char last_value[256]; /* the end of the last field of an earlier row */
};

static const char *copy_line(struct arena *arena, const char **text)
{
    size_t length = strcspn(*text, "\r\n");
    const char *line = arena_strndup(arena, *text, length);

    *text += length + ((*text)[length] == '\r');
    *text += **text == '\n';
    return line;
}

/* Leaves the header in the input, where it is passed over like any repeated one. */
static int find_layout(struct reader *reader, const char *fields, struct error *err)
{
    const char *sample, *rest, *line;
    size_t length;
    char *title;

    if (input_peek(reader->input, HEADER_SEARCH_BYTES, &sample, &length, err) < 0)
        return -1;
    rest = sample;
    line = copy_line(reader->scratch, &rest);
    for (int titles = 0; titles <= CSV_MOST_TITLE_LINES; titles++) {
        const char *next = copy_line(reader->scratch, &rest);

        if (strlen(line) < HEADER_SEARCH_BYTES &&
            sacct_layout_of_header(reader->arena, line, next, &reader->layout)) {
            while (titles--) {
                if (input_line(reader->input, &title, NULL, err) < 0)
                    return -1;
            }
            return 1;
        }
        line = next;
    }
    if (!fields)
        return 0;
    return sacct_layout_of_fields(reader->arena, fields, sample, &reader->layout, err) < 0 ? -1 : 1;
}

/* Whether the input stopped within the record that began on LINE. */
static bool is_open_end(const struct reader *reader, int64_t line)
{
    return input_line_is_open(reader->input) && line == input_line_number(reader->input);
}

static int reject(struct reader *reader, int64_t line, const char *record, const char *cause,
                  struct error *err)
{
    sacct_jobs_lose(reader->jobs, record);
    return reader->sink->reject(reader->sink, line, record, cause, err);
}

static int reject_misfit(struct reader *reader, int64_t line, const char *record, size_t fields,
                         struct error *err)
{
    struct error cause;

    if (reader->layout.delimiter)
        error_set(&cause, "%s%zu field%s where the header has %zu",
                  is_open_end(reader, line) && fields < reader->layout.columns.count
                      ? "the file is cut short: "
                      : "",
                  fields, text_plural((long long)fields), reader->layout.columns.count);
    else
        error_set(&cause, "its text does not line up with the columns");
    return reject(reader, line, record, cause.text, err);
}

static int add_last_row(struct reader *reader, struct sacct_row row, enum sacct_field field,
                        int64_t line, const char *record, struct error *err)
{
    struct arena *arena = reader->arena;

    switch (sacct_ending_of(arena, reader->reading, &row, field, reader->last_value)) {
    case ENDING_CUT:
        return reject(
            reader, line, record,
            arena_printf(arena, "the file is cut short within %s", sacct_fields[field].name), err);
    case ENDING_CUT_ELAPSED:
        reader->sink->note(reader->sink,
                           arena_printf(arena,
                                        "It seems cut short in line %" PRId64
                                        ", whose elapsed time is taken from its start and end.",
                                        line));
        row.values[field] = "";
        break;
    case ENDING_WHOLE:
        break;
    }
    return sacct_jobs_add(reader->jobs, &row, line, record, err);
}

static int add_row(struct reader *reader, const struct sacct_row *row, int64_t line,
                   const char *record, struct error *err)
{
    enum sacct_field last = reader->layout.columns.items[reader->layout.columns.count - 1].field;
    const char *value = last == SACCT_UNUSED ? NULL : row->values[last];

    for (enum sacct_field field = SACCT_CLUSTER; row->may_be_cut && field < SACCT_UNUSED; field++)
        reader->is_cut[field] |= sacct_is_cut(row, field) && !sacct_row_step(row);
    if (is_open_end(reader, line) && !row->may_be_cut)
        return add_last_row(reader, *row, last, line, record, err);
    if (value && *value && sacct_fields[last].shape < SHAPE_NAME) {
        size_t length = strlen(value), kept = MIN(length, sizeof(reader->last_value) - 1);

        memcpy(reader->last_value, value + length - kept, kept + 1);
    }
    return sacct_jobs_add(reader->jobs, row, line, record, err);
}

static bool is_short_row(struct reader *reader, const char *record)
{
    struct sacct_row row;

    arena_reset(reader->scratch);
    return sacct_layout_cut_short_row(reader->scratch, &reader->layout, record, &row);
}

static bool starts_a_row(struct reader *reader, const char *line)
{
    const char *delimiter = reader->layout.delimiter;
    size_t digits = strspn(line, "0123456789_");

    return (digits && delimiter && text_starts(line + digits, delimiter)) ||
           is_short_row(reader, line);
}

/* A record with too few fields has lost its empty last ones, unless the file stops within it. */
static int take_misfit(struct reader *reader, int64_t line, const char *record, size_t fields,
                       struct error *err)
{
    struct sacct_row row;

    if ((is_open_end(reader, line) && !reader->has_short_rows) ||
        !sacct_layout_cut_short_row(sacct_jobs_arena(reader->jobs), &reader->layout, record, &row))
        return reject_misfit(reader, line, record, fields, err);
    reader->has_short_rows = true;
    return add_row(reader, &row, line, record, err);
}

static int end_unfinished(struct reader *reader, struct error *err)
{
    int rc = 0;

    if (reader->unfinished.length)
        rc = take_misfit(reader, reader->unfinished_line, reader->unfinished.data,
                         reader->unfinished_fields, err);
    buffer_clear(&reader->unfinished);
    return rc;
}

static bool is_blank(const struct reader *reader, const char *line)
{
    const char *delimiter = reader->layout.delimiter ? reader->layout.delimiter : "-";

    while (*line && (*line == ' ' || *line == '\t' || *line == '"' || strchr(delimiter, *line)))
        line++;
    return !*line;
}

/* Where dumps were joined, the next may have other columns. Returns 1 if LINE is a header. */
static int take_header(struct reader *reader, const char *line, struct error *err)
{
    struct sacct_layout layout;
    const char *next;
    size_t length;

    if (!strcasestr(line, "job") || strlen(line) >= HEADER_SEARCH_BYTES)
        return 0;
    arena_reset(reader->scratch);
    line = arena_strdup(reader->scratch, line);
    if (input_peek(reader->input, RULE_SEARCH_BYTES, &next, &length, err) < 0)
        return -1;
    next = copy_line(reader->scratch, &next);
    if (!sacct_layout_of_header(reader->scratch, line, next, &layout) ||
        (layout.columns.count == 1 && reader->layout.columns.count > 1))
        return 0;
    if (end_unfinished(reader, err) < 0)
        return -1;
    sacct_layout_of_header(reader->arena, line, next, &reader->layout);
    *reader->last_value = '\0';
    return 1;
}

/* Adds LINE to the unfinished record, unless that makes it no better. Returns 1 if it did. */
static int go_on(struct reader *reader, const char *line, struct error *err)
{
    struct buffer *record = &reader->unfinished;
    size_t length_before = record->length, fields;
    struct sacct_row row;
    enum sacct_fit fit = SACCT_MISFITS;
    int rc;

    buffer_printf(record, "\n%s", line);
    arena_reset(reader->scratch);
    if (input_line_number(reader->input) - reader->unfinished_line < MOST_RECORD_LINES &&
        record->length < INPUT_LONGEST_LINE_BYTES)
        fit = sacct_layout_cut(reader->scratch, &reader->layout, record->data, &row, &fields);
    if (fit == SACCT_GOES_ON)
        return 1;
    if (fit == SACCT_MISFITS) {
        record->data[record->length = length_before] = '\0';
        return end_unfinished(reader, err);
    }
    sacct_layout_cut(sacct_jobs_arena(reader->jobs), &reader->layout, record->data, &row, &fields);
    rc = add_row(reader, &row, reader->unfinished_line, record->data, err);
    buffer_clear(record);
    return rc < 0 ? -1 : 1;
}

/* For a line that is not a whole record with an id: a header, a piece of a record, or a fault. */
static int read_odd_line(struct reader *reader, const char *line, struct error *err)
{
    int64_t number = input_line_number(reader->input);
    struct sacct_row row;
    size_t fields;
    int taken = take_header(reader, line, err);

    if (!taken && reader->unfinished.length && starts_a_row(reader, line) &&
        is_short_row(reader, reader->unfinished.data))
        taken = end_unfinished(reader, err);
    if (!taken && reader->unfinished.length)
        taken = go_on(reader, line, err);
    if (taken || is_blank(reader, line))
        return taken < 0 ? -1 : 0;
    switch (
        sacct_layout_cut(sacct_jobs_arena(reader->jobs), &reader->layout, line, &row, &fields)) {
    case SACCT_FITS:
        return add_row(reader, &row, number, line, err);
    case SACCT_GOES_ON:
        buffer_add_text(&reader->unfinished, line);
        reader->unfinished_line = number;
        reader->unfinished_fields = fields;
        return 0;
    default:
        return take_misfit(reader, number, line, fields, err);
    }
}

static int read_line(struct reader *reader, const char *line, size_t length, struct error *err)
{
    int64_t number = input_line_number(reader->input);
    struct arena *arena = sacct_jobs_arena(reader->jobs);
    struct sacct_row row;
    size_t fields;

    if (!length && !reader->unfinished.length)
        return 0;
    if (strlen(line) < length)
        return reject(reader, number, line, "it holds a NUL byte", err);
    if (sacct_layout_cut(arena, &reader->layout, line, &row, &fields) != SACCT_FITS ||
        !isdigit((unsigned char)*sacct_row_id(&row)))
        return read_odd_line(reader, arena_strdup(arena, line), err);
    if (reader->unfinished.length) {
        if (end_unfinished(reader, err) < 0)
            return -1;
        /* That may have begun a new batch, in whose arena the row must be. */
        sacct_layout_cut(sacct_jobs_arena(reader->jobs), &reader->layout, line, &row, &fields);
    }
    return add_row(reader, &row, number, line, err);
}

static void note_cut_fields(const struct reader *reader)
{
    text_list names = {0};

    for (enum sacct_field field = 0; field < SACCT_UNUSED; field++) {
        if (reader->is_cut[field] && field != SACCT_STATE && field != SACCT_NAME)
            *VECTOR_PUSH(reader->arena, names) = sacct_fields[field].name;
    }
    if (names.count)
        reader->sink->note(
            reader->sink,
            arena_printf(
                reader->arena,
                "sacct cut values of %s short to fit its columns; sacct -P keeps them whole.",
                text_join(reader->arena, &names, ", ")));
}

static int read_records(struct reader *reader, struct error *err)
{
    size_t length;
    char *line;
    int got;

    while ((got = input_line(reader->input, &line, &length, err)) > 0) {
        if (read_line(reader, line, length, err) < 0 ||
            sacct_jobs_spend(reader->jobs, length + 1, err) < 0)
            return -1;
    }
    if (got < 0 || end_unfinished(reader, err) < 0 || sacct_jobs_finish(reader->jobs, err) < 0)
        return -1;
    note_cut_fields(reader);
    return 1;
}

static int check_not_squeue(struct input *input, struct error *err)
{
    static const char heading[] = "NODELIST(REASON)";
    const char *start;
    size_t length;

    if (input_peek(input, 1, &start, &length, err) < 0)
        return -1;
    if (memmem(start, strcspn(start, "\n"), heading, strlen(heading)))
        return error_set(err, "it is the output of squeue; live views read that with --from");
    return 0;
}

int sacct_read(struct input *input, const struct reading *reading, struct run_sink *sink,
               struct error *err)
{
    struct reader reader = {arena_create(), arena_create(), input, sink, reading};
    int rc = check_not_squeue(input, err) < 0 ? -1 : find_layout(&reader, reading->fields, err);

    if (rc > 0) {
        reader.jobs = sacct_jobs_create(reader.arena, reading, sink);
        rc = read_records(&reader, err);
    }
    buffer_free(&reader.unfinished);
    arena_destroy(reader.scratch);
    arena_destroy(reader.arena);
    return rc;
}
