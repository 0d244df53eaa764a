#include "document.h"
#include "document/cell_text.h"

#include "base/json.h"

#define HOSTILE "<b>*x*|[y](http://z)`\033[31m\n\xff"
#define PLAIN ((struct render_options){0})

static const struct column job_columns[] = {
    {"id", COLUMN_TEXT},
    {"user", COLUMN_TEXT},
    {"name", COLUMN_TEXT, COLUMN_LOOSE},
    {"gpus_pending", COLUMN_COUNT},
    {"mem_bytes", COLUMN_BYTES, COLUMN_MINOR},
    {"shards", COLUMN_COUNT, COLUMN_OPTIONAL},
    {"used_pct", COLUMN_PERCENT, COLUMN_DETAIL | COLUMN_ALERT},
};

static void put_job(struct table *table, const char *id, const char *user, const char *name,
                    int64_t gpus, double used_pct)
{
    table_put_text(table, id);
    table_put_text(table, user);
    table_put_text(table, name);
    table_put_integer(table, gpus);
    table_put_integer(table, 3 * GIB / 2);
    table_put_integer(table, 0);
    table_put_real(table, used_pct);
}

static struct document *jobs_document(const char *name)
{
    struct document *doc = new_document();
    struct table *table = DOCUMENT_TABLE(doc, "jobs", job_columns);

    put_job(table, "10", "anna.longer.than.most", name, 1234, 80);
    put_job(table, "9", NULL, "日本語", UNKNOWN, 100);
    put_job(table, "8", "bo", "x", 2, 79.9);
    return doc;
}

static const char *shaped(struct shape shape, const char *format)
{
    struct document *doc = jobs_document("train");
    struct error err = {0};

    return document_shape(doc, &shape, &err) < 0 ? arena_strdup(arena, err.text)
                                                 : rendered(doc, format, PLAIN);
}

TEST(sorting_is_natural_and_stable_with_unknown_last)
{
    assert_string_equal(shaped((struct shape){NULL, "id", "id", UNKNOWN}, "tsv"), "id\n8\n9\n10\n");
    assert_string_equal(shaped((struct shape){NULL, "id", "-GPUS-PENDING", UNKNOWN}, "tsv"),
                        "id\n10\n8\n9\n");
    assert_string_equal(shaped((struct shape){NULL, "id", "gpus_pending", UNKNOWN}, "tsv"),
                        "id\n8\n10\n9\n");
    assert_string_equal(shaped((struct shape){"jobs", "id", "shards", 2}, "tsv"), "id\n10\n9\n");
}

TEST(named_columns_are_shown_and_wrong_names_get_a_hint)
{
    assert_string_equal(shaped((struct shape){NULL, "used_pct,shards", NULL, UNKNOWN}, "table"),
                        " USED_PCT  SHARDS\n"
                        "  ! 80.0%       0\n"
                        "!! 100.0%       0\n"
                        "    79.9%       0\n");
    assert_has(shaped((struct shape){NULL, "usr", NULL, UNKNOWN}, "table"), "did you mean 'user'");
    assert_has(shaped((struct shape){"job", NULL, NULL, UNKNOWN}, "table"), "did you mean 'jobs'");
}

TEST(a_narrow_table_folds_headings_then_drops_minor_columns)
{
    struct document *doc = jobs_document("train");

    assert_string_equal(at_width(doc, 0),
                        "ID  USER                   NAME    GPUS_PENDING   MEM\n"
                        "10  anna.longer.than.most  train          1,234  1.5G\n"
                        "9   -                      日本語             -  1.5G\n"
                        "8   bo                     x                  2  1.5G\n");
    assert_has(at_width(doc, 48), "                                      GPUS\n"
                                  "ID  USER                   NAME    PENDING   MEM\n");
    assert_has(at_width(doc, 47), "10  anna.longer.than.most  train          1,234\n");
    assert_has(at_width(doc, 35), "10  anna.longer.t…  train     1,234\n");
}

TEST(loose_text_gives_way_before_identifiers_and_numbers_never_do)
{
    struct document *doc = jobs_document("a-name-that-goes-on-and-on-for-ever");

    assert_has(at_width(doc, 58), "10  anna.longer.than.most  a-name-that-goe…    1,234  1.5G\n");
    assert_has(at_width(doc, 46), "10  anna.longer.than.most  a-name-th…    1,234\n");
    for (size_t width = 20; width < 90; width++) {
        assert_in_range(widest_line(at_width(doc, width)), 1, width);
        assert_has(at_width(doc, width), "1,234");
    }
}

TEST(prose_wraps_between_its_words)
{
    static const struct column columns[] = {{"pool", COLUMN_TEXT},
                                            {"types", COLUMN_TEXT, COLUMN_PROSE}};
    struct document *doc = new_document();
    struct table *table = DOCUMENT_TABLE(doc, "pools", columns);

    table_put_text(table, "a-pool-with-a-long-name");
    table_put_text(table, "A100-SXM4-80GB:15,T4:2");
    for (size_t width = 26; width < 50; width++)
        assert_has(at_width(doc, width), "A100-SXM4-80GB:15,");
}

TEST(a_preview_says_what_it_leaves_out_and_an_empty_table_says_so)
{
    struct document *doc = jobs_document("train");

    doc->main_table->preview_rows = 1;
    DOCUMENT_TABLE(doc, "none", job_columns)->when_empty = "Nobody.";
    for (const char *const *format = (const char *[]){"table", "markdown", "html", NULL}; *format;
         format++) {
        assert_has(rendered(doc, *format, PLAIN), "and 2 more; --table jobs lists them all.");
        assert_has(rendered(doc, *format, PLAIN), "Nobody.");
        assert_lacks(rendered(doc, *format, PLAIN), "日本語");
    }
    assert_has(rendered(doc, "csv", PLAIN), "日本語");
}

TEST(csv_is_quoted_and_never_a_formula)
{
    assert_has(rendered(jobs_document("=1+1"), "csv", PLAIN),
               "most,'=1+1,1234,1610612736,0,80\r\n9,,日本語,,");
    assert_has(rendered(jobs_document(" @x"), "tsv", PLAIN), "\t' @x\t");
    assert_has(rendered(jobs_document("a,\"b\"\nc"), "csv", PLAIN), ",\"a,\"\"b\"\" c\",");
}

TEST(json_is_exact_and_unknown_is_null)
{
    const char *text = rendered(jobs_document("\"\033\n\xff"), "json", PLAIN);
    struct error err = {0};
    json_t *root, *rows;

    assert_int_equal(json_parse(arena, text, strlen(text), &root, &err), 0);
    rows = json_object_get(json_object_get(root, "tables"), "jobs");
    assert_string_equal(json_text_at(root, "generated_at"), "2026-03-01T00:00:00Z");
    assert_string_equal(json_text_at(json_array_get(rows, 0), "name"), "\"\033\n\xef\xbf\xbd");
    assert_true(json_is_null(json_object_get(json_array_get(rows, 1), "gpus_pending")));
    assert_has(text, "\"used_pct\": 79.9}");
}

static struct document *hostile_document(void)
{
    struct document *doc = jobs_document(HOSTILE);
    struct chart *chart;

    doc->title = HOSTILE;
    document_fact(doc, HOSTILE, HOSTILE);
    document_note(doc, HOSTILE);
    document_section(doc, HOSTILE);
    document_text(doc, HOSTILE);
    document_bullet(doc, "1. " HOSTILE);
    document_code(doc, "```\n" HOSTILE);
    chart = document_chart(doc, "chart", HOSTILE, CHART_BAR);
    chart->y = (struct axis){HOSTILE, HOSTILE};
    chart_add_point(chart, chart_add_series(chart, HOSTILE), chart_category(chart, HOSTILE), 1);
    chart_add_point(chart, chart_add_series(chart, "b"), 0, 2)->label = HOSTILE;
    return doc;
}

TEST(hostile_text_is_plain_text_in_every_format)
{
    struct document *doc = hostile_document();

    for (const struct renderer *const *renderer = renderers; *renderer; renderer++) {
        const char *text = rendered(doc, (*renderer)->name, PLAIN);

        assert_lacks(text, "\033");
        assert_lacks(text, "\xff");
    }
    assert_has(at_width(doc, 0), "  <b>*x*|[y](http://z)` \xef\xbf\xbd  ");
    assert_has(rendered(doc, "html", PLAIN), "<td>&lt;b&gt;*x*|[y](http://z)` \xef\xbf\xbd</td>");
    assert_lacks(rendered(doc, "html", PLAIN), "<b>");
    assert_lacks(rendered(doc, "svg", PLAIN), "<b>");
    assert_has(rendered(doc, "markdown", PLAIN),
               "| &lt;b&gt;\\*x\\*\\|\\[y\\](http\\://z)\\` \xef\xbf\xbd |");
    assert_has(rendered(doc, "markdown", PLAIN), "\n- 1\\. &lt;b");
    assert_has(rendered(doc, "markdown", PLAIN), "\n````text\n```\n");
}

TEST(pages_show_the_facts_and_terminals_their_caption)
{
    struct document *doc = new_document();

    document_fact(doc, "Window", "March");
    document_caption(doc, "Usage in March.");
    assert_string_equal(at_width(doc, 0), "Usage in March.\n");
    assert_string_equal(
        rendered(doc, "markdown", PLAIN),
        "# muster test\n\n- **Window:** March\n- **Generated:** 2026-03-01 00:00 UTC\n");
    assert_has(rendered(doc, "html", PLAIN), "<dt>Window</dt><dd>March</dd>");
    assert_lacks(rendered(doc, "html", PLAIN), "Usage in");
}

TEST(a_share_is_whole_only_if_it_is_so_but_for_rounding_errors)
{
    const struct column column = {"used_pct", COLUMN_PERCENT, COLUMN_ALERT};
    const union cell whole = {.real = 99.99999999999999}, nearly = {.real = 99.97};

    assert_string_equal(cell_display(arena, &column, whole), "100.0%");
    assert_int_equal(cell_alert(&column, whole), ALERT_FULL);
    assert_string_equal(cell_display(arena, &column, nearly), "99.9%");
    assert_int_equal(cell_alert(&column, nearly), ALERT_NEAR);
}

TEST(endings_count_in_either_case_and_those_of_other_formats_are_refused)
{
    struct error err = {0};

    assert_ptr_equal(renderer_for_file("a.b/Page.HTML"), &html_renderer);
    assert_null(renderer_for_file("a.html/page."));
    assert_int_equal(renderer_check_ending("today.log", &err), 0);
    assert_int_equal(renderer_check_ending("chart.PNG", &err), -1);
    assert_string_equal(err.text, "cannot write a .PNG file; charts are written as .svg or .html");
}

TEST(caps_are_marked_without_colour)
{
    const struct shape shape = {NULL, "used_pct", NULL, UNKNOWN};

    assert_has(shaped(shape, "html"),
               "<strong class=\"near\" title=\"near the cap\">! 80.0%</strong>");
    assert_has(shaped(shape, "html"),
               "<strong class=\"full\" title=\"at the cap\">!! 100.0%</strong>");
    assert_has(shaped(shape, "html"), "<td class=\"number\">79.9%</td>");
    assert_has(shaped(shape, "markdown"),
               "|        Used % |\n| ------------: |\n|   **! 80.0%** |\n");
}

UNIT_MAIN(UNIT_TEST(sorting_is_natural_and_stable_with_unknown_last),
          UNIT_TEST(named_columns_are_shown_and_wrong_names_get_a_hint),
          UNIT_TEST(a_narrow_table_folds_headings_then_drops_minor_columns),
          UNIT_TEST(loose_text_gives_way_before_identifiers_and_numbers_never_do),
          UNIT_TEST(prose_wraps_between_its_words),
          UNIT_TEST(a_preview_says_what_it_leaves_out_and_an_empty_table_says_so),
          UNIT_TEST(csv_is_quoted_and_never_a_formula),
          UNIT_TEST(json_is_exact_and_unknown_is_null),
          UNIT_TEST(hostile_text_is_plain_text_in_every_format),
          UNIT_TEST(pages_show_the_facts_and_terminals_their_caption),
          UNIT_TEST(a_share_is_whole_only_if_it_is_so_but_for_rounding_errors),
          UNIT_TEST(endings_count_in_either_case_and_those_of_other_formats_are_refused),
          UNIT_TEST(caps_are_marked_without_colour))
