#include "document.h"

#include "document/chart/layout.h"

#define ASCII(columns) ((struct render_options){.width = (columns), .ascii = true})

static const char *ticks_of(enum axis_scale kind, double low, double high, struct scale_wish wish)
{
    struct extent extent = {0};
    text_list labels = {0};
    struct scale scale;

    new_document();
    extent_add(&extent, low);
    extent_add(&extent, high);
    scale = scale_fit(arena, &(struct axis){.scale = kind}, &extent, &wish);
    VECTOR_EACH (tick, scale.ticks)
        *VECTOR_PUSH(arena, labels) = tick->label;
    return text_join(arena, &labels, "|");
}

TEST(ticks_are_round)
{
    static const struct {
        enum axis_scale kind;
        double low, high;
        const char *labels;
    } examples[] = {
        {AXIS_LINEAR, 3, 97, "0|20|40|60|80|100"},
        {AXIS_LINEAR, 0.31, 0.69, "0.3|0.4|0.5|0.6|0.7"},
        {AXIS_LINEAR, 0, 2, "0|1|2"},
        {AXIS_LINEAR, -12, 7, "-15|-10|-5|0|5|10"},
        {AXIS_LINEAR, 0, 43210, "0|10k|20k|30k|40k|50k"},
        {AXIS_LINEAR, 0, 0, "0|1"},
        {AXIS_LOG, 0.02, 700, "0.01|0.1|1|10|100|1,000"},
        {AXIS_LOG, 3, 40, "2|5|10|20|50"},
        {AXIS_DURATION, 0, 7000, "0|30m|1h|1h 30m|2h"},
        {AXIS_TIME, MARCH_FIRST - 3600, MARCH_FIRST + 7200, "23:00|Mar 1|01:00|02:00"},
        {AXIS_TIME, MARCH_FIRST, MARCH_FIRST + 30 * DAY_S, "Mar 2|Mar 9|Mar 16|Mar 23|Mar 30"},
        {AXIS_TIME, MARCH_FIRST - 130 * DAY_S, MARCH_FIRST, "Nov 2025|Dec|Jan 2026|Feb|Mar"},
    };

    for (size_t i = 0; i < ARRAY_LEN(examples); i++)
        assert_string_equal(ticks_of(examples[i].kind, examples[i].low, examples[i].high,
                                     (struct scale_wish){5, .end_on_ticks = true}),
                            examples[i].labels);
    assert_string_equal(ticks_of(AXIS_LINEAR, 80, 100, (struct scale_wish){10, 14, true}),
                        "0|50|100");
}

static struct chart *two_by_two(struct document *doc, enum chart_kind kind)
{
    struct chart *chart = document_chart(doc, "hours", "Hours", kind);
    struct series *used = chart_add_series(chart, "used"), *idle = chart_add_series(chart, "idle");

    chart_add_point(chart, used, chart_category(chart, "a"), 6);
    chart_add_point(chart, used, chart_category(chart, "b"), 1);
    chart_add_point(chart, idle, 0, 4);
    chart_add_point(chart, idle, 1, NAN);
    return chart;
}

TEST(bars_start_at_zero_and_are_as_long_as_their_values)
{
    struct document *doc = new_document();
    struct chart *chart = two_by_two(doc, CHART_STACKED_BAR);

    assert_has(rendered(doc, "table", ASCII(26)), "Hours\n"
                                                  "a +############======== 10\n"
                                                  "b +## 1\n");
    assert_has(rendered(doc, "table", ASCII(26)), "\n# used   = idle\n");
    chart->kind = CHART_BAR;
    assert_has(rendered(doc, "table", ASCII(23)), "a +################## 6\n"
                                                  "  |============ 4\n"
                                                  "  |\n"
                                                  "b +### 1\n"
                                                  "  | -\n");
}

TEST(a_box_shows_its_five_figures)
{
    struct document *doc = new_document();
    struct chart *chart = document_chart(doc, "wait", "Wait", CHART_BOX);
    struct point *box = chart_add_point(chart, chart_add_series(chart, "wait"), 0, 0);

    *box = (struct point){chart_category(chart, "a"), 8, 0, 4.5, 12.5, 20};
    assert_has(rendered(doc, "table", ASCII(25)), "a +|---====#====------| 8\n");
    chart->y.unit = "h";
    box->y = 0.005;
    assert_has(rendered(doc, "table", ASCII(25)), " 18s\n");
    chart->y.unit = "%";
    assert_has(rendered(doc, "table", ASCII(25)), " 0.0%\n");
}

TEST(a_heat_map_shades_by_value_and_leaves_unknown_blank)
{
    struct document *doc = new_document();

    two_by_two(doc, CHART_HEAT_MAP);
    assert_has(rendered(doc, "table", ASCII(18)), "used +#####.....\nidle +*****\n");
    assert_has(rendered(doc, "svg", ASCII(0)), "<title>idle, a: 4</title>");
    assert_lacks(rendered(doc, "svg", ASCII(0)), "idle, b");
}

TEST(a_histogram_stacks_its_bins)
{
    struct document *doc = new_document();
    struct chart *chart = document_chart(doc, "memory", "Memory", CHART_HISTOGRAM);
    struct chart_layout layout;
    const struct bar *top;

    for (int i = 0; i < 2; i++) {
        struct series *series = chart_add_series(chart, "jobs");

        *chart_add_point(chart, series, 0, 0) = (struct point){5, 1, 0, NAN, NAN, 10};
        *chart_add_point(chart, series, 0, 0) = (struct point){25, 2, 10, NAN, NAN, 40};
    }
    layout = chart_lay_out(arena, chart, &(struct chart_room){80, 4, 160});
    top = &layout.bars.items[3];
    assert_true(top->left == 0.25 && top->right == 1 && top->from == 0.5 && top->to == 1);
}

TEST(a_long_line_keeps_its_spike_and_its_gap)
{
    struct chart *chart = document_chart(new_document(), "power", "Power", CHART_LINE);
    struct series *series = chart_add_series(chart, "power");
    struct chart_layout layout;
    size_t spikes = 0, gaps = 0;

    for (int i = 0; i < 100000; i++)
        chart_add_point(chart, series, i, i == 54321 ? 100 : i == 777 ? NAN : (double)(i % 7));
    layout = chart_lay_out(arena, chart, &(struct chart_room){80, 5, 160});
    assert_in_range(layout.traces.items->spots.count, 160, 4 * 164);
    VECTOR_EACH (spot, layout.traces.items->spots) {
        spikes += spot->y == 1;
        gaps += isnan(spot->y) != 0;
    }
    assert_int_equal(spikes, 1);
    assert_int_equal(gaps, 1);
    chart->kind = CHART_SCATTER;
    layout = chart_lay_out(arena, chart, &(struct chart_room){80, 5, 160});
    assert_in_range(layout.traces.items->spots.count, 7 * 80, 2000);
}

TEST(dots_have_markers_guides_have_labels_and_what_a_log_axis_hides_is_counted)
{
    struct document *doc = new_document();
    struct chart *chart = two_by_two(doc, CHART_SCATTER);
    struct series *guide = chart_add_series(chart, "limit");
    const char *text;

    chart->y.scale = AXIS_LOG;
    chart_add_point(chart, chart->series.items[0], 0, 0);
    guide->guide = true;
    chart_add_point(chart, guide, NAN, 10);
    text = at_width(doc, 40);
    assert_has(text, " limit\n");
    assert_has(text, "\nOff the axes: 1 point.\n● used   ▲ idle\n");
    assert_lacks(text, "\033");
    assert_has(rendered(doc, "table", (struct render_options){.colour = true}), "\033[38;5;214m▲");
}

static void check_drawing(const struct document *doc)
{
    static const size_t widths[] = {1, 9, 30, 200};
    const char *svg = rendered(doc, "svg", ASCII(0));

    assert_lacks(svg, "nan");
    assert_lacks(svg, "inf");
    for (size_t i = 0; i < ARRAY_LEN(widths); i++) {
        const char *text = rendered(doc, "table", ASCII(widths[i]));

        assert_in_range(widest_line(text), 1, widths[i]);
        assert_int_equal(utf8_width(text), strlen(text));
        assert_lacks(text, "nan");
    }
    assert_in_range(widest_line(at_width(doc, 0)), 1, 100);
}

TEST(every_kind_survives_every_scale_odd_data_and_any_width)
{
    static const double values[][2] = {{NAN, NAN},       {0, 0},           {3.3, NAN},
                                       {-5, 7},          {1e-300, 0},      {-1e308, 1e308},
                                       {INFINITY, 1e12}, {1e9, 1e9 + 1e-6}};

    for (int kind = CHART_LINE; kind <= CHART_HEAT_MAP; kind++) {
        for (int scale = AXIS_LINEAR; scale <= AXIS_CATEGORY; scale++) {
            for (size_t i = 0; i < ARRAY_LEN(values); i++) {
                struct document *doc = new_document();
                struct chart *chart = document_chart(doc, "odd", "Odd", (enum chart_kind)kind);
                struct series *series = chart_add_series(chart, NULL);

                chart->x.scale = (enum axis_scale)scale;
                chart->y.scale = (enum axis_scale)(scale % AXIS_CATEGORY);
                for (int n = 0; n < 2; n++)
                    chart_add_point(chart, series,
                                    scale == AXIS_CATEGORY ? chart_category(chart, n ? "b" : NULL)
                                                           : values[i][n],
                                    values[i][n]);
                check_drawing(doc);
                if (!i)
                    assert_string_equal(at_width(doc, 80),
                                        "Odd\nNothing to draw: no value is known.\n");
            }
        }
    }
}

UNIT_MAIN(UNIT_TEST(ticks_are_round), UNIT_TEST(bars_start_at_zero_and_are_as_long_as_their_values),
          UNIT_TEST(a_box_shows_its_five_figures),
          UNIT_TEST(a_heat_map_shades_by_value_and_leaves_unknown_blank),
          UNIT_TEST(a_histogram_stacks_its_bins),
          UNIT_TEST(a_long_line_keeps_its_spike_and_its_gap),
          UNIT_TEST(dots_have_markers_guides_have_labels_and_what_a_log_axis_hides_is_counted),
          UNIT_TEST(every_kind_survives_every_scale_odd_data_and_any_width))
