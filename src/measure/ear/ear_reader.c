#include "measure/ear/ear_reader.h"

#include "base/csv.h"
#include "base/text.h"
#include "measure/ear/ear_fields.h"
#include "measure/ear/ear_layout.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SNIFF_BYTES = 512, FEWEST_ROW_FIELDS = 30, MOST_TRIES_WITHOUT_HEADER = 100 };
static const double LARGEST_ID = 1e15, EARLIEST_TIMESTAMP = 1e9, LATEST_TIMESTAMP = 1e10;

struct reader {
    struct profile_set *set;
    struct input *input;
    char delimiter;
    char decimal_mark;        /* 0 until a row shows it */
    struct ear_layout layout; /* has no names until a header or a known row is met */
    int tries_without_header;

    text_list fields;
    int bad_column; /* the first in this row that should be a number and is not */
    struct record *record;
    struct gpu_sums gpus[MOST_GPUS]; /* of this row */
    int present_gpus[MOST_GPUS], present_count;
    struct profile *profile; /* of the row before, and most likely of this one */

    int64_t rows, bad_rows;
    const char *first_fault;
};

static double number_at(struct reader *reader, int column)
{
    double value = NAN;

    if (column != NO_COLUMN &&
        ear_number(reader->fields.items[column], reader->decimal_mark, &value) < 0 &&
        reader->bad_column == NO_COLUMN)
        reader->bad_column = column;
    return value >= 0 ? value : NAN;
}

static int64_t id_at(struct reader *reader, int column)
{
    double id = number_at(reader, column);

    if (id < LARGEST_ID && id == (double)(int64_t)id)
        return (int64_t)id;
    if (reader->bad_column == NO_COLUMN)
        reader->bad_column = column;
    return 0;
}

/* NULL if it is blank. It lasts as long as the row. */
static const char *text_at(const struct reader *reader, int column)
{
    const char *text = column == NO_COLUMN ? "" : reader->fields.items[column];

    text = *text ? text_trim((char *)text) : text;
    return *text ? text : NULL;
}

/* Every slot has its columns, but only a GPU that is present draws power. */
static void find_gpus(struct reader *reader)
{
    const int *columns = reader->layout.metrics[METRIC_GPU_POWER].of_gpu;

    reader->present_count = 0;
    for (int gpu = 0; gpu < MOST_GPUS; gpu++) {
        double power_w = columns[gpu] == NO_COLUMN ? 0 : number_at(reader, columns[gpu]);

        if (power_w > 0) {
            reader->present_gpus[reader->present_count++] = gpu;
            reader->gpus[gpu] = (struct gpu_sums){.records = 1, .power_w = power_w};
        }
    }
}

static double combine_gpus(struct reader *reader, size_t index)
{
    double sum = 0;

    for (int i = 0; i < reader->present_count; i++) {
        int gpu = reader->present_gpus[i];
        double value = index == METRIC_GPU_POWER
                           ? reader->gpus[gpu].power_w
                           : number_at(reader, reader->layout.metrics[index].of_gpu[gpu]);

        if (index == METRIC_GPU_UTIL)
            reader->gpus[gpu].util_pct = value;
        else if (index == METRIC_GPU_GFLOPS)
            reader->gpus[gpu].gflops = value;
        sum += value;
    }
    if (!reader->present_count)
        return NAN;
    return reader->set->metrics.items[index].origin == FROM_GPU_SUM ? sum
                                                                    : sum / reader->present_count;
}

static double metric_value(struct reader *reader, size_t index)
{
    const struct metric *metric = &reader->set->metrics.items[index];
    const double *values = reader->record->values;
    double value;

    if (metric->origin == FROM_INTENSITY)
        return values[METRIC_MEM_GBS] > 0 ? values[METRIC_GFLOPS] / values[METRIC_MEM_GBS] : NAN;
    if (metric->origin == FROM_COLUMN)
        value = number_at(reader, reader->layout.metrics[index].column);
    else
        value = combine_gpus(reader, index);
    return value == 0 && metric->zero_is_unknown ? NAN : value * metric->factor;
}

static void read_record(struct reader *reader)
{
    const struct ear_layout *layout = &reader->layout;
    struct record *record = reader->record;

    record->seconds = number_at(reader, layout->seconds);
    record->process = number_at(reader, layout->process);
    find_gpus(reader);
    for (size_t i = 0; i < reader->set->metrics.count; i++)
        record->values[i] = metric_value(reader, i);
    if (!record_has_metrics(record))
        record->values[METRIC_MEM_GBS] = record->values[METRIC_GFLOPS] = NAN;
    if (layout->kind == RECORD_SAMPLE)
        return;
    if (!(record->seconds > 0))
        record->seconds = number_at(reader, layout->node_manager_seconds);
    if (isnan(record->values[METRIC_POWER]) && number_at(reader, layout->node_manager_power) > 0)
        record->values[METRIC_POWER] = number_at(reader, layout->node_manager_power);
}

static void keep_text(const struct reader *reader, const char **text, int column)
{
    if (!*text && column != NO_COLUMN)
        *text = arena_strdup(reader->set->arena, text_at(reader, column));
}

static void survey(struct reader *reader)
{
    struct map *measured = &reader->profile->measured[reader->layout.kind];

    for (size_t i = 0; i < reader->fields.count; i++) {
        double value;

        if (ear_number(reader->fields.items[i], reader->decimal_mark, &value) == 0 && value > 0)
            map_add(reader->set->arena, measured, reader->layout.names.items[i]);
    }
}

static void keep_record(struct reader *reader, int64_t job, int64_t step)
{
    const struct ear_layout *layout = &reader->layout;
    struct profile_node *node;

    if (!reader->profile || reader->profile->job != job || reader->profile->step != step)
        reader->profile = profile_set_step(reader->set, job, step);
    keep_text(reader, &reader->profile->name, layout->job_name);
    keep_text(reader, &reader->profile->user, layout->user);
    node = profile_node(reader->profile, text_at(reader, layout->node));
    buffer_add(&node->records[layout->kind], reader->record, record_bytes(reader->set));
    for (int i = 0; i < reader->present_count; i++) {
        const struct gpu_sums *row = &reader->gpus[reader->present_gpus[i]];
        struct gpu_sums *sums = &node->gpus[layout->kind][reader->present_gpus[i]];

        *sums = (struct gpu_sums){sums->records + 1, sums->util_pct + row->util_pct,
                                  sums->power_w + row->power_w, sums->gflops + row->gflops};
    }
    if (reader->set->surveys)
        survey(reader);
    reader->rows++;
}

/* A spreadsheet's row of sums has its label where the node's name belongs, or first. */
static bool is_node_name(const char *text)
{
    return text && !csv_is_total_label(text);
}

static bool is_totals_row(const struct reader *reader)
{
    const text_list *fields = &reader->fields;
    size_t node = (size_t)reader->layout.node;

    return reader->layout.names.count &&
           (csv_is_total_label(fields->items[0]) ||
            (node < fields->count && csv_is_total_label(fields->items[node])));
}

/* With only the count of fields to go by, the clock must at least be one. */
static int implausible_column(const struct reader *reader)
{
    double seconds = reader->record->seconds;

    if (seconds > LATEST_TIMESTAMP ||
        (reader->layout.was_assumed && !(seconds > EARLIEST_TIMESTAMP)))
        return reader->layout.seconds;
    return is_node_name(text_at(reader, reader->layout.node)) ? NO_COLUMN : reader->layout.node;
}

/* False, with nothing kept, if the fields are not a row of the layout. */
static bool read_row(struct reader *reader)
{
    const struct ear_layout *layout = &reader->layout;
    int64_t job, step;

    reader->bad_column = NO_COLUMN;
    if (!layout->names.count || !ear_layout_fit(reader->set->arena, layout, &reader->fields))
        return false;
    job = id_at(reader, layout->job);
    step = id_at(reader, layout->step);
    if (reader->bad_column == NO_COLUMN)
        read_record(reader);
    if (reader->bad_column == NO_COLUMN)
        reader->bad_column = implausible_column(reader);
    if (reader->bad_column == NO_COLUMN)
        keep_record(reader, job, step);
    return reader->bad_column == NO_COLUMN;
}

/* Some releases write loops with no header, and people join those to their averages. */
static bool read_row_without_header(struct reader *reader)
{
    struct reader before = *reader;

    if (reader->layout.kind == RECORD_SAMPLE || reader->fields.count < FEWEST_ROW_FIELDS ||
        reader->tries_without_header++ > MOST_TRIES_WITHOUT_HEADER ||
        !ear_layout_from_count(reader->set, reader->fields.count, &reader->layout))
        return false;
    if (read_row(reader))
        return true;
    reader->layout = before.layout;
    reader->bad_column = before.bad_column;
    return false;
}

static void reject(struct reader *reader, bool ends_in_quotes)
{
    struct arena *arena = reader->set->arena;
    const text_list *names = &reader->layout.names;
    const char *fault = "ends inside quotes";

    if (reader->bad_rows++)
        return;
    if (!ends_in_quotes && !names->count)
        fault = arena_printf(arena, "has %zu fields and no header above it", reader->fields.count);
    else if (!ends_in_quotes && reader->bad_column == NO_COLUMN)
        fault = arena_printf(
            arena, "has %s where %s %zu", count_of(arena, (int64_t)reader->fields.count, "field"),
            reader->layout.was_assumed ? "the first row has" : "the header has", names->count);
    else if (!ends_in_quotes)
        fault = arena_printf(arena, "has '%.40s' for %s", reader->fields.items[reader->bad_column],
                             names->items[reader->bad_column]);
    reader->first_fault =
        arena_printf(arena, "line %" PRId64 " %s", input_line_number(reader->input), fault);
}

static size_t filled_fields(const struct reader *reader)
{
    size_t filled = 0;

    VECTOR_EACH (field, reader->fields)
        filled += (*field)[strspn(*field, " \t")] != '\0';
    return filled;
}

static int read_line(struct reader *reader, char *line, size_t length, struct error *err)
{
    bool has_layout = reader->layout.names.count;
    int is_header;

    if (!has_layout)
        reader->delimiter = ear_guess_delimiter(line);
    if (!ear_cut(reader->set->arena, line, length, reader->delimiter, &reader->fields)) {
        reject(reader, true);
        return 0;
    }
    if (!reader->decimal_mark)
        reader->decimal_mark = ear_guess_decimal_mark(&reader->fields);
    if (read_row(reader))
        return 0;
    is_header = ear_layout_from_header(reader->set, &reader->fields, &reader->layout, err);
    if (is_header) /* of another file that was joined to this one */
        reader->decimal_mark = 0;
    if (is_header || read_row_without_header(reader))
        return is_header;
    /* Blank rows, totals, and titles above the header, are no loss. */
    if (filled_fields(reader) >= (has_layout ? 1 : FEWEST_ROW_FIELDS) && !is_totals_row(reader))
        reject(reader, false);
    return 0;
}

static int read_lines(struct reader *reader, struct error *err)
{
    const char *start, *kind;
    size_t length;
    char *line;
    int got;

    if (input_peek(reader->input, SNIFF_BYTES, &start, &length, err) < 0)
        return -1;
    kind = input_binary_kind(start, length);
    if (kind)
        return error_set(err, "it is %s, not a CSV file", kind);
    if (!length)
        return error_set(err, "it is empty");
    while ((got = input_line(reader->input, &line, &length, err)) > 0) {
        if (read_line(reader, line, length, err) < 0)
            return -1;
    }
    if (got < 0 || reader->rows)
        return got;
    if (reader->bad_rows)
        return error_set(err, "no row can be read: %s", reader->first_fault);
    return error_set(err, reader->layout.names.count
                              ? "it has a header but no rows"
                              : "it is not a CSV file from EAR: no header names JOBID and STEPID");
}

int ear_read(struct profile_set *set, struct input *input, const char *name, struct error *err)
{
    struct reader reader = {set, input, .record = arena_alloc(set->arena, record_bytes(set))};

    if (read_lines(&reader, err) < 0)
        return error_prefix(err, "%s", name);
    if (reader.bad_rows)
        *VECTOR_PUSH(set->arena, set->problems) =
            arena_printf(set->arena, "In %s, %s could not be read and %s left out: %s.", name,
                         count_of(set->arena, reader.bad_rows, "row"),
                         reader.bad_rows == 1 ? "is" : "are", reader.first_fault);
    return 0;
}
