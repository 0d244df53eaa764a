#include "base/csv.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { HEADER_SEARCH_BYTES = 256 * 1024, LONGEST_NUMBER = 63 };
static const char DELIMITERS[] = ",;\t|";

static const char *skip_punctuation(const char *text)
{
    while (*text && !isalnum((unsigned char)*text))
        text++;
    return text;
}

bool csv_same_heading(const char *a, const char *b)
{
    for (;; a++, b++) {
        a = skip_punctuation(a);
        b = skip_punctuation(b);
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

/* Copies a quoted field's text to *OUT. Gives what follows its closing quote, or NULL. */
static char *unquote(char *at, char **out)
{
    for (at++; *at; at++) {
        if (*at == '"' && *++at != '"')
            return at;
        *(*out)++ = *at;
    }
    return NULL;
}

/* Also cuts the no-break spaces that come with text from web pages. */
static char *trim_field(char *field)
{
    static const char no_break_space[] = "\xc2\xa0";

    field = text_trim(field);
    while (text_starts(field, no_break_space))
        field = text_trim(field + 2);
    while (text_ends(field, no_break_space)) {
        field[strlen(field) - 2] = '\0';
        field = text_trim(field);
    }
    return field;
}

bool csv_cut(struct arena *arena, char *record, char delimiter, text_list *fields)
{
    bool is_last = false;

    fields->count = 0;
    for (char *at = record; !is_last; at++) {
        char *field = at, *out = at;

        while (*at == ' ' && delimiter != ' ')
            at++;
        if (*at == '"' && !(at = unquote(at, &out)))
            return false;
        while (*at && *at != delimiter)
            *out++ = *at++;
        is_last = !*at;
        *out = '\0';
        *VECTOR_PUSH(arena, *fields) = trim_field(field);
    }
    return true;
}

static int find_heading(const text_list *headings, const text_list *names)
{
    VECTOR_EACH (name, *names) {
        for (size_t i = 0; i < headings->count; i++) {
            if (csv_same_heading(headings->items[i], *name))
                return (int)i;
        }
    }
    return CSV_NO_COLUMN;
}

/* Of the delimiters under which LINE has one of NAMES, takes the one that gives most columns. */
static void try_header(struct csv *csv, const char *line, size_t length, const text_list *names)
{
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        text_list headings = {0};

        if (csv_cut(csv->arena, arena_strndup(csv->arena, line, length), *delimiter, &headings) &&
            headings.count > csv->headings.count &&
            find_heading(&headings, names) != CSV_NO_COLUMN) {
            csv->headings = headings;
            csv->delimiter = *delimiter;
        }
    }
}

static void close_csv(void *resource)
{
    struct csv *csv = resource;

    buffer_free(&csv->raw);
    buffer_free(&csv->cut);
}

int csv_open(struct arena *arena, struct input *input, const char *headings, struct csv **csv,
             struct error *err)
{
    struct csv *opened = ARENA_NEW(arena, struct csv);
    text_list names = text_split(arena, headings, ',');
    const char *text, *line_end;
    size_t length, lines = 0;
    char *skipped;

    *opened = (struct csv){.input = input, .arena = arena};
    arena_defer(arena, close_csv, opened);
    if (input_peek(input, HEADER_SEARCH_BYTES, &text, &length, err) < 0)
        return -1;
    line_end = strchr(text, '\n') ? "\n" : "\r";
    for (; *text && lines <= CSV_MOST_TITLE_LINES && !opened->delimiter; lines++) {
        length = strcspn(text, line_end);
        if (length <= HEADER_SEARCH_BYTES)
            try_header(opened, text, length, &names);
        text += length + (text[length] != '\0');
    }
    if (!opened->delimiter)
        return 0;
    while (lines--) {
        if (input_line(input, &skipped, NULL, err) < 0)
            return -1;
    }
    while (!*opened->headings.items[opened->headings.count - 1])
        opened->headings.count--;
    *csv = opened;
    return 1;
}

int csv_column(const struct csv *csv, const char *names)
{
    text_list list = text_split(csv->arena, names, ',');

    return find_heading(&csv->headings, &list);
}

static bool cut_raw(struct csv *csv)
{
    buffer_clear(&csv->cut);
    buffer_add(&csv->cut, csv->raw.data, csv->raw.length);
    return csv_cut(csv->arena, csv->cut.data, csv->delimiter, &csv->fields);
}

/* Whether LINE, which starts inside quotes, has the one that closes them. */
static bool closes_quote(const char *line)
{
    bool closes = false;

    for (; (line = strchr(line, '"')); line++)
        closes = !closes;
    return closes;
}

/* Reads lines until no quote is open. */
static int read_record(struct csv *csv, struct error *err)
{
    size_t length;
    char *line;
    int got = input_line(csv->input, &line, &length, err);

    if (got <= 0)
        return got;
    csv->line = input_line_number(csv->input);
    csv->fault = memchr(line, '\0', length) ? "it holds a NUL byte" : NULL;
    buffer_clear(&csv->raw);
    buffer_add(&csv->raw, line, length);
    for (bool whole = cut_raw(csv); !whole; whole = closes_quote(line) && cut_raw(csv)) {
        got = input_line(csv->input, &line, &length, err);
        if (got < 0)
            return -1;
        if (got == 0 && input_line_number(csv->input) == csv->line) {
            csv->fault = "it ends inside quotes";
            break;
        }
        if (got == 0 || csv->raw.length > INPUT_LONGEST_LINE_BYTES)
            return error_set(err, "line %" PRId64 " opens a quote that is never closed", csv->line);
        buffer_add_char(&csv->raw, '\n');
        buffer_add(&csv->raw, line, length);
    }
    csv->record = csv->raw.data;
    return 1;
}

static bool repeats_header(const struct csv *csv)
{
    for (size_t i = 0; i < csv->headings.count; i++) {
        if (i == csv->fields.count ||
            !csv_same_heading(csv->fields.items[i], csv->headings.items[i]))
            return false;
    }
    return true;
}

int csv_next(struct csv *csv, struct error *err)
{
    size_t filled = 0;

    while (!filled) {
        int got = read_record(csv, err);

        if (got <= 0 || csv->fault)
            return got;
        filled = repeats_header(csv) ? 0 : csv->fields.count;
        while (filled && !*csv->fields.items[filled - 1])
            filled--;
    }
    if (csv->fields.count < csv->headings.count && 2 * csv->fields.count >= csv->headings.count) {
        /* Editors and exporters drop a row's empty last fields. */
        if (input_line_is_open(csv->input) && !csv->has_short_rows)
            csv->fault = "the file is cut short there";
        csv->has_short_rows = true;
    } else if (filled > csv->headings.count || csv->fields.count < csv->headings.count) {
        snprintf(csv->fault_text, sizeof(csv->fault_text), "%zu field%s where the header has %zu",
                 csv->fields.count, text_plural((long long)csv->fields.count), csv->headings.count);
        csv->fault = csv->fault_text;
    }
    return 1;
}

const char *csv_field(const struct csv *csv, int column)
{
    if (column < 0 || (size_t)column >= csv->fields.count || !*csv->fields.items[column])
        return NULL;
    return csv->fields.items[column];
}

static bool is_group(const char *digits)
{
    return strspn(digits, "0123456789") == 3;
}

static char decimal_mark(const char *text, char delimiter)
{
    const char *comma = strrchr(text, ','), *point = strrchr(text, '.');

    if (comma && point)
        return comma > point ? ',' : '.';
    if (point)
        return point == strchr(text, '.') ? '.' : ',';
    if (!comma || comma != strchr(text, ','))
        return '.';
    text += *text == '-';
    return delimiter == ';' || !is_group(comma + 1) || *text == '0' || comma - text > 3 ? ',' : '.';
}

/* The length of the mark between groups of digits at TEXT, or 0. */
static size_t group_mark_length(const char *text)
{
    static const char *const marks[] = {",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf"};

    for (size_t i = 0; i < ARRAY_LEN(marks); i++) {
        if (text_starts(text, marks[i]) && is_group(text + strlen(marks[i])))
            return strlen(marks[i]);
    }
    return 0;
}

int csv_number_parse(const char *text, char delimiter, double *value)
{
    char plain[LONGEST_NUMBER + 1], mark;
    size_t length = 0;

    if (real_parse(text, value) == 0)
        return 0;
    if (strlen(text) > LONGEST_NUMBER)
        return -1;
    mark = decimal_mark(text, delimiter);
    for (; *text; text++) {
        if (*text != mark && length)
            text += group_mark_length(text);
        plain[length++] = (char)(*text == mark ? '.' : *text);
    }
    plain[length] = '\0';
    return real_parse(plain, value);
}

int csv_whole_parse(const char *text, int64_t *value)
{
    const char *first = text;
    int64_t number, group;

    if (*text == '0' || digits_scan(&text, &number) < 0 || (*text && text - first > 3))
        return -1;
    while (group_mark_length(text)) {
        text += group_mark_length(text);
        digits_scan(&text, &group);
        number = known_sum(known_product(number, 1000), group);
    }
    if (*text || !known(number))
        return -1;
    *value = number;
    return 0;
}

bool csv_is_total_label(const char *text)
{
    static const char *const labels[] = {"total",   "totals", "subtotal", "sum",
                                         "average", "mean",   "gesamt",   "summe"};
    const char *word = strrchr(text, ' ') ? strrchr(text, ' ') + 1 : text;
    size_t length = strcspn(word, ":");

    for (size_t i = 0; i < ARRAY_LEN(labels); i++) {
        if (length == strlen(labels[i]) && strncasecmp(word, labels[i], length) == 0)
            return true;
    }
    return false;
}

const char *csv_unguarded(const char *text)
{
    const char *first = text && *text == '\'' ? text + strspn(text, " '") : "";

    return *first && strchr("=+-@\t\r", *first) ? text + 1 : text;
}
