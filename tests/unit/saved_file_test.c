/* The input layer, the CSV reader and times as files have them. */
#include "../support/unit.h"
#include "base/csv.h"
#include "base/text.h"
#include "base/time_parse.h"

#include <string.h>

#define LINES_OF(bytes) lines_of(bytes, sizeof(bytes) - 1)

/* Joined by "/", or the error. */
static const char *lines_of(const char *bytes, size_t length)
{
    struct input *input = input_of_text(arena, "test", bytes, length);
    text_list lines = {0};
    struct error err;
    char *line;
    int got;

    while ((got = input_line(input, &line, NULL, &err)) > 0)
        *VECTOR_PUSH(arena, lines) = arena_strdup(arena, line);
    return got < 0 ? arena_strdup(arena, err.text) : text_join(arena, &lines, "/");
}

TEST(every_encoding_and_line_ending_gives_the_same_lines)
{
    static const char expected[] = "ab/c\xc3\xa9";

    assert_string_equal(LINES_OF("ab\nc\xc3\xa9"), expected);
    assert_string_equal(LINES_OF("\xef\xbb\xbf"
                                 "ab\r\nc\xc3\xa9\r\n"),
                        expected);
    assert_string_equal(LINES_OF("ab\rc\xc3\xa9\r"), expected);
    assert_string_equal(LINES_OF("\xff\xfe"
                                 "a\0b\0\r\0\n\0c\0\xe9\0"),
                        expected);
    assert_string_equal(LINES_OF("\xfe\xff\0a\0b\0\n\0c\0\xe9"), expected);
    assert_string_equal(LINES_OF("\xfe\xff\xd8\x3d\xde\x00"), "\xf0\x9f\x98\x80");
}

TEST(a_line_beyond_the_limit_is_refused)
{
    size_t length = INPUT_LONGEST_LINE_BYTES + MIB;

    assert_string_equal(lines_of(memset(arena_alloc(arena, length), 'x', length), length),
                        "line 1 is longer than the limit of 16 MiB");
}

TEST(a_table_is_found_under_its_title_and_its_padding_is_passed_over)
{
    static const char text[] =
        "People, by name\n\nUser Name; Note;;\n;;;\n ann ;\"a;\"\"b\"\"\nc\";;\n"
        "USER_NAME;NOTE\nbo\ncy;x;y\n";
    struct error err;
    struct csv *csv;

    assert_int_equal(
        csv_open(arena, input_of_text(arena, "", text, strlen(text)), "username", &csv, &err), 1);
    assert_int_equal(csv_column(csv, "remark,note"), 1);
    assert_int_equal(csv_next(csv, &err), 1);
    assert_string_equal(csv_field(csv, 0), "ann");
    assert_string_equal(csv_field(csv, 1), "a;\"b\"\nc");
    assert_int_equal(csv->line, 5);
    assert_null(csv->fault);
    assert_int_equal(csv_next(csv, &err), 1);
    assert_null(csv->fault);
    assert_null(csv_field(csv, 1));
    assert_int_equal(csv_next(csv, &err), 1);
    assert_string_equal(csv->fault, "3 fields where the header has 2");
    assert_int_equal(csv_next(csv, &err), 0);
}

TEST(numbers_with_any_marks)
{
    static const struct {
        const char *text;
        char delimiter;
        double value;
    } cases[] = {{"1,5", ',', 1.5},          {"1,234", ',', 1234},     {"1,234", ';', 1.234},
                 {"1.234,5", ';', 1234.5},   {"1,234.5", ',', 1234.5}, {"1 234 567", ';', 1234567},
                 {"1,01E+11", ';', 1.01e11}, {"0,125", '\t', 0.125}};
    double value;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_int_equal(csv_number_parse(cases[i].text, cases[i].delimiter, &value), 0);
        assert_true(value == cases[i].value);
    }
    assert_int_equal(csv_number_parse("1,2,3", ',', &value), -1);
    assert_int_equal(csv_number_parse("12 GB", ',', &value), -1);
}

TEST(times_as_spreadsheets_write_them)
{
    static const char *const texts[] = {
        "2025-01-26T20:30:00",    "2025/1/26 20:30",       "26.01.2025 20:30",
        "1/26/25 8:30 PM",        "26/01/2025 20:30:00",   "26-Jan-2025 20:30",
        "Jan 26, 2025 20:30",     "45683,8541666667",      "1737919800",
        "2025-01-26T19:30:00.5Z", "2025-01-26 14:30-05:00"};
    struct time_style style = {0};
    struct moments time;
    struct error err;

    assert_int_equal(zone_load("Europe/Oslo", &style.zone, &err), 0);
    for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
        assert_int_equal(saved_time_parse(&style, texts[i], &time, &err), 0);
        assert_int_equal(time.early, 1737919800); /* date -d '2025-01-26 19:30 UTC' +%s */
    }
    assert_int_equal(saved_time_parse(&style, "2025-02-30 10:00", &time, &err), -1);
    assert_false(err.wrong_usage);
    assert_int_equal(saved_time_parse(&style, "01/02/2025 10:00", &time, &err), -1);
    assert_true(err.wrong_usage);
    assert_int_equal(zone_load("Mars/Olympus", &style.zone, &err), -1);
}

TEST(one_clear_date_settles_the_order_of_all)
{
    assert_int_equal(date_order_of("a,01/02/2025 8:00\nb,13/02/2025 8:00"), DATE_DAY_FIRST);
    assert_int_equal(date_order_of("a;2/13/25 8:00"), DATE_MONTH_FIRST);
    assert_int_equal(date_order_of("run-13/02/2025,01/02/2025,13-02:00:00,2025-01-13"),
                     DATE_ORDER_UNKNOWN);
}

UNIT_MAIN(UNIT_TEST(every_encoding_and_line_ending_gives_the_same_lines),
          UNIT_TEST(a_line_beyond_the_limit_is_refused),
          UNIT_TEST(a_table_is_found_under_its_title_and_its_padding_is_passed_over),
          UNIT_TEST(numbers_with_any_marks), UNIT_TEST(times_as_spreadsheets_write_them),
          UNIT_TEST(one_clear_date_settles_the_order_of_all))
