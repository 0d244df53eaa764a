/* Cuts the delimited text of sacct into records and fields. */
#include "base/buffer.h"
#include "base/text.h"
#include "schedulers/slurm/records.h"
#include "schedulers/slurm/sacct.h"
#include "schedulers/slurm/sacct_row.h"

#include <stdlib.h>
#include <string.h>

struct reader {
    struct arena *arena, *scratch;
    struct run_sink *sink;
    char delimiter;
    size_t column_count;
    enum sacct_field *columns;
    size_t name_column;   /* column_count if there is none */
    struct buffer record; /* lines that do not yet add up to a record */
    int64_t line, record_line;
};

static size_t count_fields(const char *text, char delimiter)
{
    size_t count = 1;

    while ((text = strchr(text, delimiter)))
        count++, text++;
    return count;
}

static int read_header(struct reader *reader, char *line, struct error *err)
{
    bool has_id = false;

    reader->delimiter = strchr(line, SLURM_FIELD_END) ? SLURM_FIELD_END : '|';
    reader->column_count = reader->name_column = count_fields(line, reader->delimiter);
    reader->columns = ARENA_ARRAY(reader->arena, enum sacct_field, reader->column_count);
    for (size_t i = 0; line; i++) {
        reader->columns[i] = sacct_field_named(strsep(&line, (const char[]){reader->delimiter, 0}));
        has_id |= reader->columns[i] == SACCT_ID || reader->columns[i] == SACCT_RAW_ID;
        if (reader->columns[i] == SACCT_NAME)
            reader->name_column = i;
    }
    return has_id ? 0 : error_set(err, "line 1 is not a header of sacct -P: it has no JobID");
}

/* Delimiters beyond the header's belong to the job's name. */
static void cut_record(const struct reader *reader, char *text, size_t surplus,
                       struct sacct_row *row)
{
    for (size_t i = 0; i < reader->column_count; i++) {
        char *end = strchrnul(text, reader->delimiter);

        for (; i == reader->name_column && surplus; surplus--)
            end = strchrnul(end + 1, reader->delimiter);
        *end = '\0';
        if (reader->columns[i] != SACCT_FIELD_COUNT)
            row->values[reader->columns[i]] = text;
        text = end + 1;
    }
}

static int read_record(struct reader *reader, size_t field_count, struct error *err)
{
    const char *text = reader->record.data;
    struct sacct_row row = {0};
    struct error cause;
    struct run run;

    arena_reset(reader->scratch);
    if (field_count < reader->column_count ||
        (field_count > reader->column_count && reader->name_column == reader->column_count)) {
        error_set(&cause, "%zu fields where the header has %zu", field_count, reader->column_count);
    } else {
        cut_record(reader, arena_strdup(reader->scratch, text), field_count - reader->column_count,
                   &row);
        if (sacct_row_is_step(&row))
            return 0;
        if (sacct_row_read(reader->scratch, &row, &run, &cause) == 0)
            return reader->sink->add(reader->sink, &run, err);
    }
    return reader->sink->reject(reader->sink, reader->record_line, text, cause.text, err);
}

static int flush(struct reader *reader, struct error *err)
{
    int rc = 0;

    if (reader->record.length)
        rc = read_record(reader, count_fields(reader->record.data, reader->delimiter), err);
    buffer_clear(&reader->record);
    return rc;
}

static int read_line(struct reader *reader, char *line, struct error *err)
{
    line[strcspn(line, "\n")] = '\0';
    if (text_ends(line, "\r"))
        line[strlen(line) - 1] = '\0';
    if (reader->line++ == 0)
        return read_header(reader, line, err);
    if (count_fields(line, reader->delimiter) >= reader->column_count && flush(reader, err) < 0)
        return -1;
    if (!reader->record.length)
        reader->record_line = reader->line;
    buffer_separate(&reader->record, "\n");
    buffer_add_text(&reader->record, line);
    if (count_fields(reader->record.data, reader->delimiter) < reader->column_count)
        return 0;
    return flush(reader, err);
}

int sacct_read(FILE *input, struct run_sink *sink, struct error *err)
{
    struct reader reader = {.arena = arena_create(), .scratch = arena_create(), .sink = sink};
    char *line = NULL;
    size_t capacity = 0;
    int rc = 0;

    while (rc == 0 && getline(&line, &capacity, input) >= 0)
        rc = read_line(&reader, line, err);
    if (rc == 0 && ferror(input))
        rc = error_system(err, "cannot read it");
    if (rc == 0)
        rc = reader.line ? flush(&reader, err) : error_set(err, "it is empty");
    free(line);
    buffer_free(&reader.record);
    arena_destroy(reader.scratch);
    arena_destroy(reader.arena);
    return rc;
}
