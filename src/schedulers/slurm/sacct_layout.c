#include "schedulers/slurm/sacct_layout.h"

#include "base/csv.h"
#include "base/text.h"
#include "schedulers/slurm/sacct_surplus.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum { LONGEST_DELIMITER = 8, MOST_COLUMNS = 1024, WIDEST_COLUMN = 100000 };

static bool has_id(const struct sacct_layout *layout)
{
    VECTOR_EACH (column, layout->columns) {
        if (sacct_fields[column->field].shape == SHAPE_ID)
            return true;
    }
    return false;
}

static void add_column(struct arena *arena, struct sacct_layout *layout, enum sacct_field field,
                       size_t from, size_t width)
{
    *VECTOR_PUSH(arena, layout->columns) = (struct sacct_column){field, from, width};
}

static char *copy_column(struct arena *arena, const char *line, size_t length, size_t from,
                         size_t width)
{
    from = MIN(from, length);
    return text_trim(arena_strndup(arena, line + from, MIN(width, length - from)));
}

/* sacct cuts a heading to its column's width, with no mark. */
static enum sacct_field field_of_cut_heading(const char *heading, size_t width)
{
    enum sacct_field field = sacct_field_named(heading);

    for (enum sacct_field other = 0; other < SACCT_UNUSED; other++) {
        if (field == SACCT_UNUSED && strlen(heading) == width && width > 4 &&
            strncasecmp(sacct_fields[other].name, heading, width) == 0)
            field = other;
    }
    return field;
}

/* A column ends with its dashes. Slurm's fill it; Spur's are only as long as the heading. */
static bool of_fixed_header(struct arena *arena, const char *header, const char *rule,
                            struct sacct_layout *layout)
{
    size_t length = strlen(header);

    for (size_t from = 0, end; strchr(rule + from, '-'); from = end + (rule[end] != '\0')) {
        char *heading;

        end = from + strcspn(rule + from, "-");
        end += strspn(rule + end, "-");
        heading = copy_column(arena, header, length, from, end - from);
        add_column(arena, layout, field_of_cut_heading(heading, end - from), from, end - from);
    }
    return has_id(layout);
}

static char *find_delimiter(char *text, const char *delimiter)
{
    return delimiter[1] ? strstr(text, delimiter) : strchr(text, *delimiter);
}

/* Stores up to MOST parts, and returns how many there are. */
static size_t cut_plain(char *text, const char *delimiter, const char **parts, size_t most)
{
    size_t count = 0, step = strlen(delimiter);

    for (char *end; text; text = end ? end + step : NULL, count++) {
        end = find_delimiter(text, delimiter);
        if (end)
            *end = '\0';
        if (count < most)
            parts[count] = text;
    }
    return count;
}

static bool of_delimited_header(struct arena *arena, const char *header, const char *delimiter,
                                struct sacct_layout *layout)
{
    const char *headings[MOST_COLUMNS];
    size_t count = cut_plain(arena_strdup(arena, header), delimiter, headings, MOST_COLUMNS);

    *layout = (struct sacct_layout){.delimiter = delimiter, .is_quoted = strchr(header, '"')};
    if (count > MOST_COLUMNS)
        return false;
    for (; count > 1 && !headings[count - 1][strspn(headings[count - 1], " \"")]; count--)
        layout->ends_in_delimiter = true;
    for (size_t i = 0; i < count; i++)
        add_column(arena, layout, sacct_field_named(headings[i]), 0, 0);
    return has_id(layout);
}

static bool is_heading_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '"';
}

static size_t count_known(const struct sacct_layout *layout)
{
    size_t count = 0;

    VECTOR_EACH (column, layout->columns)
        count += column->field != SACCT_UNUSED;
    return count;
}

/* The delimiter is whatever stands between the first two headings, or else a usual one. */
bool sacct_layout_of_header(struct arena *arena, const char *header, const char *rule,
                            struct sacct_layout *layout)
{
    const char *candidates[] = {"|", ",", ";", "\t", NULL};
    const char *gap = header;
    size_t length = 0;

    *layout = (struct sacct_layout){0};
    if (!strcasestr(header, "job"))
        return false;
    if (text_starts(rule + strspn(rule, " "), "--") && !rule[strspn(rule, "- \r")])
        return of_fixed_header(arena, header, rule, layout);
    while (is_heading_char(*gap))
        gap++;
    while (gap[length] && !is_heading_char(gap[length]))
        length++;
    if (length && length <= LONGEST_DELIMITER)
        candidates[ARRAY_LEN(candidates) - 1] = arena_strndup(arena, gap, length);
    for (size_t i = 0; i < ARRAY_LEN(candidates) && candidates[i]; i++) {
        struct sacct_layout tried;

        if (!of_delimited_header(arena, header, candidates[i], &tried) ||
            (*candidates[i] == ' ' && count_known(&tried) * 2 <= tried.columns.count))
            continue; /* prose that speaks of a JobID */
        if (count_known(&tried) > count_known(layout) ||
            (tried.columns.count == layout->columns.count && candidates[i][1] &&
             !strchr(candidates[i], ' ')))
            *layout = tried;
    }
    return has_id(layout);
}

/* The first text that stands in LINE at least once between each two of COLUMNS fields. */
static const char *guess_delimiter(struct arena *arena, const char *line, size_t columns)
{
    static const char usual[] = "\x1f|\t;^~#@!$&*,";

    for (const char *mark = usual; *mark; mark++) {
        const char *first = strchr(line, *mark);
        char *delimiter;

        if (!first)
            continue;
        delimiter = arena_strndup(arena, first, strnlen(first, LONGEST_DELIMITER));
        for (size_t length = strspn(delimiter, usual); length; length--) {
            delimiter[length] = '\0';
            if (cut_plain(arena_strdup(arena, line), delimiter, NULL, 0) >= columns)
                return delimiter;
        }
    }
    return NULL;
}

/* Whether LINE starts with a column of this fixed width. */
static bool is_padded(const char *line, size_t width)
{
    return width && strlen(line) > width && line[width] == ' ' &&
           (line[0] == ' ' || line[width - 1] == ' ') && strcspn(line, "|;\t") > width;
}

int sacct_layout_of_fields(struct arena *arena, const char *fields, const char *sample,
                           struct sacct_layout *layout, struct error *err)
{
    text_list names = text_split(arena, fields, ',');
    const char *line, *without_width = NULL;
    size_t from = 0;

    *layout = (struct sacct_layout){0};
    VECTOR_EACH (name, names) {
        size_t length = strcspn(*name, "%");
        enum sacct_field field = sacct_field_named(arena_strndup(arena, *name, length));
        int64_t width = (int64_t)sacct_fields[field].width;

        if ((*name)[length] && integer_parse(*name + length + 1, &width) < 0)
            width = 0;
        width = llabs(width) < WIDEST_COLUMN ? llabs(width) : 0;
        without_width = width ? without_width : *name;
        add_column(arena, layout, field, from, (size_t)width);
        from += (size_t)width + 1;
    }
    if (!has_id(layout) || names.count > MOST_COLUMNS)
        return error_usage(err, "--fields needs JobID or JobIDRaw among its names");
    sample += strspn(sample, "\r\n");
    line = arena_strndup(arena, sample, strcspn(sample, "\r\n"));
    if (!is_padded(line, layout->columns.items[0].width))
        layout->delimiter = names.count == 1 ? "|" : guess_delimiter(arena, line, names.count);
    if (layout->delimiter) {
        layout->ends_in_delimiter =
            text_ends(line, layout->delimiter) &&
            cut_plain(arena_strdup(arena, line), layout->delimiter, NULL, 0) > names.count;
    } else if (*line && !is_padded(line, layout->columns.items[0].width) &&
               (!strstr(line, "  ") || strchr(line, '|'))) {
        return error_set(err, "its first row has fewer fields than the %zu of --fields",
                         names.count);
    } else if (without_width) {
        return error_usage(err, "its columns have fixed widths; give that of %s, as in %s%%10",
                           without_width, without_width);
    }
    return 0;
}

static bool is_free_text(const struct sacct_column *column)
{
    return sacct_fields[column->field].shape >= SHAPE_NAME;
}

/* sacct pads by bytes, so a value with other characters than ASCII still ends at its place. */
static enum sacct_fit cut_fixed(struct arena *arena, const struct sacct_layout *layout,
                                const char *record, struct sacct_row *row, size_t *fields)
{
    const struct sacct_column *last = &layout->columns.items[layout->columns.count - 1];
    size_t length = strlen(record);

    row->may_be_cut = true;
    *fields = 0;
    VECTOR_EACH (column, layout->columns) {
        if (column->from && column->from <= length && record[column->from - 1] != ' ')
            return SACCT_MISFITS;
        /* Trailing blanks may have been trimmed, but no other line stops within a column. */
        if (length > column->from && length < column->from + column->width && column->from &&
            column < last && (record[length - 1] != ' ' || is_free_text(column)))
            return is_free_text(column) ? SACCT_GOES_ON : SACCT_MISFITS;
        row->values[column->field] =
            copy_column(arena, record, length, column->from, column->width);
        ++*fields;
    }
    return SACCT_FITS;
}

static const char *unpadded(const char *part)
{
    if (*part && (*part == ' ' || part[strlen(part) - 1] == ' '))
        return text_trim((char *)part);
    return part;
}

static enum sacct_fit assign(const struct sacct_layout *layout, const char *const *parts,
                             struct sacct_row *row)
{
    for (size_t i = 0; i < layout->columns.count; i++) {
        if (layout->columns.items[i].field != SACCT_UNUSED)
            row->values[layout->columns.items[i].field] = unpadded(parts[i]);
    }
    return SACCT_FITS;
}

/* Takes the empty fields that a spreadsheet or -p puts at the end off COUNT. */
static size_t without_padding(const struct sacct_layout *layout, const char *const *parts,
                              size_t count)
{
    while (layout->ends_in_delimiter && count > layout->columns.count && !*parts[count - 1])
        count--;
    return count;
}

/* sacct itself never quotes, so quotes count only where they make the record fit. */
static enum sacct_fit cut_quoted(struct arena *arena, const struct sacct_layout *layout,
                                 const char *record, struct sacct_row *row)
{
    text_list parts = {0};

    if (!csv_cut(arena, arena_strdup(arena, record), *layout->delimiter, &parts))
        return SACCT_GOES_ON;
    if (without_padding(layout, parts.items, parts.count) != layout->columns.count)
        return SACCT_MISFITS;
    return assign(layout, parts.items, row);
}

enum sacct_fit sacct_layout_cut(struct arena *arena, const struct sacct_layout *layout,
                                const char *record, struct sacct_row *row, size_t *fields)
{
    const char *parts[2 * MOST_COLUMNS];
    size_t wanted = layout->columns.count, count;
    enum sacct_fit quoted = SACCT_MISFITS;

    *row = (struct sacct_row){0};
    if (!layout->delimiter)
        return cut_fixed(arena, layout, record, row, fields);
    *fields = count =
        cut_plain(arena_strdup(arena, record), layout->delimiter, parts, ARRAY_LEN(parts));
    if (count > ARRAY_LEN(parts))
        return SACCT_MISFITS;
    if (!layout->delimiter[1] && strchr(record, '"') &&
        (layout->is_quoted || strchr(",;\t", *layout->delimiter) ||
         (*layout->delimiter == '|' && count > wanted + layout->ends_in_delimiter))) {
        quoted = cut_quoted(arena, layout, record, row);
        if (quoted == SACCT_FITS || (quoted == SACCT_GOES_ON && *layout->delimiter != '|'))
            return quoted;
    }
    if (count < wanted + (layout->ends_in_delimiter && *layout->delimiter < ' ' &&
                          *layout->delimiter != '\t')) {
        for (size_t i = 0; i < count; i++) { /* stray delimiters may have moved the break */
            if (is_free_text(&layout->columns.items[i]))
                return SACCT_GOES_ON;
        }
        return quoted;
    }
    if (layout->ends_in_delimiter && count > wanted && !*parts[count - 1])
        count--;
    if (without_padding(layout, parts, count) == wanted &&
        (count == wanted || strchr(",;\t", *layout->delimiter)))
        return assign(layout, parts, row);
    return sacct_surplus_join(arena, layout, parts, count) ? assign(layout, parts, row) : quoted;
}

static bool is_never_empty(enum sacct_field field)
{
    return sacct_fields[field].shape == SHAPE_ID || field == SACCT_STATE ||
           field == SACCT_ELAPSED || field == SACCT_ELAPSED_RAW || field == SACCT_CPUS ||
           field == SACCT_ALLOC_CPUS;
}

static bool looks_like_id(const char *text)
{
    size_t digits = strspn(text, "0123456789");

    return digits && strchr("._+,", text[digits]) && !strchr(text, ' ');
}

bool sacct_layout_cut_short_row(struct arena *arena, const struct sacct_layout *layout,
                                const char *record, struct sacct_row *row)
{
    const char *delimiter = layout->delimiter, *parts[MOST_COLUMNS];
    size_t length = strlen(record), count;
    text_list quoted = {0};

    /* Our own calls have a control character, and nobody has edited their answer. */
    if (!delimiter || (*delimiter < ' ' && *delimiter != '\t'))
        return false;
    while (length && record[length - 1] == '\n')
        length--;
    count = cut_plain(arena_strndup(arena, record, length), delimiter, parts, MOST_COLUMNS);
    if (!delimiter[1] && strchr(record, '"') && (layout->is_quoted || strchr(",;\t", *delimiter))) {
        if (!csv_cut(arena, arena_strndup(arena, record, length), *delimiter, &quoted))
            return false;
        count = quoted.count;
        memcpy(parts, quoted.items, MIN(count, MOST_COLUMNS) * sizeof(*parts));
    }
    if (count < 2 || count >= layout->columns.count)
        return false;
    for (size_t i = count; i < layout->columns.count; i++)
        parts[i] = "";
    *row = (struct sacct_row){0};
    assign(layout, parts, row);
    for (size_t i = count; i < layout->columns.count; i++) {
        if (is_never_empty(layout->columns.items[i].field) &&
            !text_equal(row->values[SACCT_STATE], "PENDING"))
            return false;
    }
    return looks_like_id(row->values[row->values[SACCT_ID] ? SACCT_ID : SACCT_RAW_ID]);
}
