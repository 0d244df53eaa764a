#include "recorder/format.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>

#define MAGIC "muster-recording "
#define STATE_LINE "\nstate\n"

enum { LONGEST_VALUE = 200, LONGEST_NAME_PART = 70, MOST_DIGITS = 15 };
enum { SAMPLE_FIELDS = 6, GPU_SAMPLE_FIELDS = 4, TOTAL_FIELDS = 5, GPU_TOTAL_FIELDS = 7 };
enum { MOST_FIELDS = TOTAL_FIELDS + RECORDING_MOST_GPUS * GPU_TOTAL_FIELDS };

static const char *const scope_words[] = {[SCOPE_INNER] = "inner",
                                          [SCOPE_PROGRAM] = "program",
                                          [SCOPE_JOB] = "job",
                                          [SCOPE_SITE] = "site"};

static const struct {
    const char *key;
    size_t offset;
} header_texts[] = {
    {"scheduler ", offsetof(struct recording, scheduler)},
    {"cluster ", offsetof(struct recording, cluster)},
    {"id ", offsetof(struct recording, id)},
    {"source_id ", offsetof(struct recording, source_id)},
    {"user ", offsetof(struct recording, user)},
    {"name ", offsetof(struct recording, name)},
    {"node ", offsetof(struct recording, series.node)},
};

struct recording recording_none(void)
{
    return (struct recording){.start_time = NAN,
                              .series = {.cpus = UNKNOWN,
                                         .mem_bytes = UNKNOWN,
                                         .totals = node_totals_none(),
                                         .latest = node_sample_at(NAN, 0)},
                              .exit_code = UNKNOWN,
                              .join_s = NAN};
}

int64_t recording_version(const char *first_line)
{
    const char *digits = text_after(first_line, MAGIC);
    int64_t version;

    return digits && digits_scan(&digits, &version) == 0 ? version : UNKNOWN;
}

/* Digits with an optional fraction, or "-" for unknown. strtod() would take most of an ingest. */
static bool scan_number(const char **text, double *value)
{
    const char *at = *text;
    int64_t digits = 0, scale = 1;
    int count = 0;

    if (*at == '-') {
        *value = NAN;
        *text = at + 1;
        return true;
    }
    for (; *at >= '0' && *at <= '9' && count < MOST_DIGITS; at++, count++)
        digits = digits * 10 + (*at - '0');
    if (*at == '.') {
        for (at++; *at >= '0' && *at <= '9' && count < MOST_DIGITS + 3; at++, count++, scale *= 10)
            digits = digits * 10 + (*at - '0');
    }
    *value = (double)digits / (double)scale;
    *text = at;
    return count > 0;
}

/* How many numbers TEXT consists of; 0 if it has anything else, or more than MOST. */
static size_t scan_numbers(const char *text, double *values, size_t most)
{
    for (size_t count = 0; count < most && scan_number(&text, &values[count]);) {
        count++;
        if (*text != ' ')
            return *text ? 0 : count;
        text++;
    }
    return 0;
}

static int64_t amount(double count, int64_t unit)
{
    return count * (double)unit < 0x1p53 ? (int64_t)count * unit : UNKNOWN;
}

static double percentage(double value)
{
    return value <= 100 ? value : NAN;
}

static void parse_header_line(struct arena *arena, struct recording *recording, const char *line)
{
    const char *value = strchr(line, ' ');
    double number = NAN;

    for (size_t i = 0; i < ARRAY_LEN(header_texts); i++) {
        if (text_starts(line, header_texts[i].key))
            *(const char **)((char *)recording + header_texts[i].offset) =
                arena_strdup(arena, value + 1);
    }
    for (size_t i = 0; i < ARRAY_LEN(scope_words); i++) {
        if (text_equal(text_after(line, "scope "), scope_words[i]))
            recording->scope = (enum recording_scope)i;
    }
    if (!value || !scan_numbers(value + 1, &number, 1))
        return;
    if (text_starts(line, "start "))
        recording->start_time = number;
    else if (text_starts(line, "cpus "))
        recording->series.cpus = amount(number, 1);
    else if (text_starts(line, "mem_mib "))
        recording->series.mem_bytes = amount(number, MIB);
}

static struct gpu_series *gpu_at(struct arena *arena, struct node_series *series, size_t place)
{
    while (series->gpus.count <= place)
        *VECTOR_PUSH(arena, series->gpus) = (struct gpu_series){
            .mem_bytes = UNKNOWN, .totals = gpu_totals_none(), .latest = gpu_sample_at(NAN, 0)};
    return &series->gpus.items[place];
}

/* PLACE MEM_MIB NAME UUID MODEL... */
static void parse_gpu(struct arena *arena, struct node_series *series, const char *text)
{
    double place, mem_mib;
    struct gpu_series *gpu;
    char *rest;

    if (!scan_number(&text, &place) || !(place < RECORDING_MOST_GPUS) || *text++ != ' ' ||
        !scan_number(&text, &mem_mib) || *text++ != ' ')
        return;
    gpu = gpu_at(arena, series, (size_t)place);
    if (gpu->gpu)
        return;
    rest = arena_strdup(arena, text);
    gpu->mem_bytes = amount(mem_mib, MIB);
    gpu->gpu = strsep(&rest, " ");
    gpu->uuid = strsep(&rest, " ");
    gpu->uuid = text_equal(gpu->uuid, "-") ? NULL : gpu->uuid;
    gpu->model = text_equal(rest, "-") ? NULL : rest;
}

static void parse_totals(struct arena *arena, struct node_series *series, const char *text)
{
    double v[MOST_FIELDS];
    size_t count = scan_numbers(text, v, MOST_FIELDS);

    if (count < TOTAL_FIELDS || (count - TOTAL_FIELDS) % GPU_TOTAL_FIELDS)
        return;
    series->totals =
        (struct node_totals){fmax(v[0], 0), v[1], amount(v[2], KIB), v[3] * 1024, v[4] * 1024};
    for (size_t place = 0, at = TOTAL_FIELDS; at < count; place++, at += GPU_TOTAL_FIELDS) {
        const double *g = &v[at];

        gpu_at(arena, series, place)->totals =
            (struct gpu_totals){fmax(g[0], 0),
                                fmin(fmax(g[1], 0), fmax(g[0], 0)),
                                percentage(g[2]),
                                amount(g[3], MIB),
                                g[4],
                                g[5],
                                g[6]};
    }
}

static bool joins_last(const struct recording *recording, const struct node_sample *sample)
{
    const struct node_series *series = &recording->series;
    const struct node_sample *last =
        series->samples.count ? &series->samples.items[series->samples.count - 1] : NULL;

    return last && last->span_s < recording->join_s &&
           sample->time - sample->span_s - last->time < 1;
}

static void parse_sample(struct arena *arena, struct recording *recording, const char *text)
{
    struct node_series *series = &recording->series;
    double v[SAMPLE_FIELDS + RECORDING_MOST_GPUS * GPU_SAMPLE_FIELDS];
    size_t count = scan_numbers(text, v, ARRAY_LEN(v)), at = SAMPLE_FIELDS;
    bool keeps = !isnan(recording->join_s), joins;

    if (count < SAMPLE_FIELDS || (count - SAMPLE_FIELDS) % GPU_SAMPLE_FIELDS || !(v[1] <= v[0]) ||
        v[0] < series->latest.time)
        return;
    series->latest =
        (struct node_sample){v[0], v[1], v[2], amount(v[3], KIB), v[4] * 1024, v[5] * 1024};
    node_totals_add(&series->totals, &series->latest);
    joins = joins_last(recording, &series->latest);
    if (joins)
        node_sample_join(&series->samples.items[series->samples.count - 1], &series->latest);
    else if (keeps)
        *VECTOR_PUSH(arena, series->samples) = series->latest;

    if (count > SAMPLE_FIELDS)
        gpu_at(arena, series, (count - SAMPLE_FIELDS) / GPU_SAMPLE_FIELDS - 1);
    VECTOR_EACH (gpu, series->gpus) {
        gpu->latest = at < count ? (struct gpu_sample){v[0],
                                                       v[1],
                                                       percentage(v[at]),
                                                       amount(v[at + 1], MIB),
                                                       v[at + 2],
                                                       v[at + 3]}
                                 : gpu_sample_at(v[0], v[1]);
        at += GPU_SAMPLE_FIELDS;
        gpu_totals_add(&gpu->totals, &gpu->latest);
        if (joins && gpu->samples.count)
            gpu_sample_join(&gpu->samples.items[gpu->samples.count - 1], &gpu->latest);
        else if (keeps)
            *VECTOR_PUSH(arena, gpu->samples) = gpu->latest;
    }
}

void recording_parse_line(struct arena *arena, struct recording *recording, const char *line)
{
    const char *rest;
    double code;

    if (!*line) {
        recording->is_past_header = true;
    } else if (!recording->is_past_header) {
        parse_header_line(arena, recording, line);
    } else if (line[0] == 's' && line[1] == ' ') {
        parse_sample(arena, recording, line + 2);
    } else if ((rest = text_after(line, "gpu "))) {
        parse_gpu(arena, &recording->series, rest);
    } else if ((rest = text_after(line, "totals "))) {
        parse_totals(arena, &recording->series, rest);
    } else if ((rest = text_after(line, "end ")) && scan_numbers(rest, &code, 1)) {
        recording->has_ended = true;
        recording->exit_code = amount(code, 1);
    }
}

char *recording_find_state(char *tail, size_t length)
{
    char *end = tail + length, *found = NULL, *totals, *before;

    for (char *at = tail; (at = memmem(at, (size_t)(end - at), STATE_LINE, strlen(STATE_LINE)));
         at++) {
        totals = memmem(at, (size_t)(end - at), "\ntotals ", strlen("\ntotals "));
        if (totals && memchr(totals + 1, '\n', (size_t)(end - totals - 1)))
            found = at;
    }
    /* The line before may be the latest sample. */
    before = found ? memrchr(tail, '\n', (size_t)(found - tail)) : NULL;
    return before ? before + 1 : NULL;
}

static void print_number(struct buffer *text, double value, int decimals)
{
    if (!(value >= 0 && value < 1e14)) {
        buffer_add_text(text, " -");
        return;
    }
    char digits[32], *at = digits + sizeof(digits);
    int64_t scaled = llround(value * pow(10, decimals));

    for (; decimals && scaled % 10 == 0; decimals--)
        scaled /= 10;
    for (int place = 0; scaled || place <= decimals; place++, scaled /= 10) {
        if (place && place == decimals)
            *--at = '.';
        *--at = (char)('0' + scaled % 10);
    }
    *--at = ' ';
    buffer_add(text, at, (size_t)(digits + sizeof(digits) - at));
}

static void print_amount(struct buffer *text, int64_t value, int64_t unit)
{
    print_number(text, known(value) ? (double)value / (double)unit : NAN, 0);
}

/* A job's name may hold anything, line breaks too. */
static void print_text(struct buffer *text, const char *value)
{
    for (size_t i = 0; value[i] && i < LONGEST_VALUE; i++)
        buffer_add(text, iscntrl((unsigned char)value[i]) ? "?" : &value[i], 1);
}

void recording_print_header(const struct recording *recording, struct buffer *text)
{
    buffer_printf(text, MAGIC "%d", RECORDING_VERSION);
    for (size_t i = 0; i < ARRAY_LEN(header_texts); i++) {
        const char *value =
            *(const char *const *)((const char *)recording + header_texts[i].offset);

        if (value) {
            buffer_printf(text, "\n%s", header_texts[i].key);
            print_text(text, value);
        }
    }
    buffer_printf(text, "\nscope %s\nstart", scope_words[recording->scope]);
    print_number(text, recording->start_time, 2);
    buffer_add_text(text, "\ncpus");
    print_amount(text, recording->series.cpus, 1);
    buffer_add_text(text, "\nmem_mib");
    print_amount(text, recording->series.mem_bytes, MIB);
    buffer_add_text(text, "\n\n");
}

static void print_gpus(const struct node_series *series, struct buffer *text)
{
    VECTOR_EACH (gpu, series->gpus) {
        const char *const words[] = {gpu->gpu, gpu->uuid, gpu->model};

        buffer_printf(text, "gpu %td", gpu - series->gpus.items);
        print_amount(text, gpu->mem_bytes, MIB);
        for (size_t i = 0; i < ARRAY_LEN(words); i++) {
            buffer_add_char(text, ' ');
            print_text(text, words[i] && *words[i] ? words[i] : "-");
        }
        buffer_add_char(text, '\n');
    }
}

void recording_print_state(const struct recording *recording, struct buffer *text)
{
    const struct node_totals *totals = &recording->series.totals;

    buffer_add_text(text, "state\n");
    print_gpus(&recording->series, text);
    buffer_add_text(text, "totals");
    print_number(text, totals->measured_s, 3);
    print_number(text, totals->cpu_time_s, 2);
    print_amount(text, totals->mem_used_bytes, KIB);
    print_number(text, totals->read_bytes / 1024, 0);
    print_number(text, totals->written_bytes / 1024, 0);
    VECTOR_EACH (gpu, recording->series.gpus) {
        print_number(text, gpu->totals.measured_s, 4);
        print_number(text, gpu->totals.busy_s, 4);
        print_number(text, gpu->totals.peak_pct, 1);
        print_amount(text, gpu->totals.mem_used_bytes, MIB);
        print_number(text, gpu->totals.energy_j, 0);
        print_number(text, gpu->totals.measured_until, 2);
        print_number(text, gpu->totals.idle_since, 2);
    }
    buffer_add_char(text, '\n');
}

void recording_print_sample(const struct node_sample *node, const struct gpu_sample *gpus,
                            size_t gpu_count, struct buffer *text)
{
    buffer_add_char(text, 's');
    print_number(text, node->time, 2);
    print_number(text, node->span_s, 2);
    print_number(text, node->busy_cpus, 3);
    print_amount(text, node->mem_used_bytes, KIB);
    print_number(text, node->read_bytes_per_s / 1024, 0);
    print_number(text, node->written_bytes_per_s / 1024, 0);
    for (size_t i = 0; i < gpu_count; i++) {
        print_number(text, gpus[i].util_pct, 1);
        print_amount(text, gpus[i].mem_used_bytes, MIB);
        print_number(text, gpus[i].power_w, 1);
        print_number(text, gpus[i].temperature_c, 0);
    }
    buffer_add_char(text, '\n');
}

void recording_print_end(const struct recording *recording, struct buffer *text)
{
    recording_print_state(recording, text);
    buffer_add_text(text, "end");
    print_amount(text, recording->exit_code, 1);
    buffer_add_char(text, '\n');
}

void recording_print(const struct recording *recording, struct buffer *text)
{
    const struct node_series *series = &recording->series;
    struct gpu_sample gpus[RECORDING_MOST_GPUS];

    recording_print_header(recording, text);
    for (size_t i = 0; i < series->samples.count; i++) {
        size_t count = 0, from_end = series->samples.count - i;

        /* A GPU that was found late has only the later samples. */
        VECTOR_EACH (gpu, series->gpus)
            gpus[count++] = from_end <= gpu->samples.count
                                ? gpu->samples.items[gpu->samples.count - from_end]
                                : gpu_sample_at(NAN, 0);
        recording_print_sample(&series->samples.items[i], gpus, count, text);
    }
    (recording->has_ended ? recording_print_end : recording_print_state)(recording, text);
}

const char *recording_name_part(struct arena *arena, const char *text)
{
    char *part =
        arena_strndup(arena, text ? text : "", text ? strnlen(text, LONGEST_NAME_PART) : 0);

    for (char *c = part; *c; c++) {
        if (!isascii(*c) || !(isalnum(*c) || (c > part && strchr("._+-", *c))))
            *c = '_';
    }
    return part;
}

const char *recording_file_name(struct arena *arena, const struct recording *recording, long serial)
{
    return arena_printf(
        arena, "%s@%s@%s@%.0f-%ld" RECORDING_SUFFIX, recording_name_part(arena, recording->id),
        recording_name_part(arena, recording->source_id),
        recording_name_part(arena, recording->series.node), floor(recording->start_time), serial);
}
