/* The histogram of jobs' GPU memory. */
#include "commands/reports/cutoff.h"
#include "commands/reports/table_chart.h"

#include <math.h>

enum { DEFAULT_DAYS = 60, MOST_BINS = 20, WHOLE_PCT = 100 };

static const struct column columns[] = {
    {"range_gib", COLUMN_TEXT, 0,
     "a job's GPU memory, over all its GPUs; the upper end is included"},
    {"jobs", COLUMN_COUNT, 0, "GPU jobs in the range"},
    {"share_pct", COLUMN_PERCENT, 0, "their share of the jobs"},
    {"top_jobs", COLUMN_COUNT, 0, "those of the busiest users"},
    {"other_jobs", COLUMN_COUNT, 0, "those of the other users"},
    {"gpu_hours", COLUMN_NUMBER, 0, "the GPU hours of the jobs in the range"},
    {"from_gib", COLUMN_NUMBER, COLUMN_DETAIL, "where the range begins"},
    {"to_gib", COLUMN_NUMBER, COLUMN_DETAIL, "where it ends"},
};

struct bin {
    int64_t jobs, top_jobs;
    double gpu_hours;
};

struct histogram {
    double width_gib; /* 0 for the classes of GPU sizes */
    double largest_gib;
    struct bin bins[MOST_BINS];
    size_t count;
    int64_t jobs, unknown_jobs;
};

static size_t bin_of(const struct histogram *histogram, double gib)
{
    return histogram->width_gib > 0 ? (size_t)fmax(ceil(gib / histogram->width_gib) - 1, 0)
                                    : vram_class(gib);
}

/* Bins are a power of two wide, as the memory of GPUs is. */
static struct histogram count_jobs(const struct table *sums, bool by_gpu_sizes)
{
    struct histogram histogram = {0};

    for (size_t row = 0; row < table_rows(sums); row++)
        histogram.largest_gib = fmax(histogram.largest_gib, table_real(sums, row, "gib"));
    if (!by_gpu_sizes)
        histogram.width_gib = exp2(ceil(log2(fmax(histogram.largest_gib / MOST_BINS, 1))));
    for (size_t row = 0; row < table_rows(sums); row++) {
        double gib = table_real(sums, row, "gib");
        int64_t jobs = table_integer(sums, row, "jobs");
        struct bin *bin;

        if (isnan(gib)) {
            histogram.unknown_jobs += jobs;
            continue;
        }
        bin = &histogram.bins[bin_of(&histogram, gib)];
        bin->jobs += jobs;
        bin->top_jobs += table_integer(sums, row, "is_top") ? jobs : 0;
        bin->gpu_hours += table_real(sums, row, "gpu_hours");
        histogram.jobs += jobs;
    }
    histogram.count = histogram.jobs ? bin_of(&histogram, histogram.largest_gib) + 1 : 0;
    return histogram;
}

static void put_bins(struct table *table, const struct histogram *histogram)
{
    double from = 0;

    for (size_t i = 0; i < histogram->count; i++) {
        const struct bin *bin = &histogram->bins[i];
        bool even = histogram->width_gib > 0;
        double to =
            even ? from + histogram->width_gib : vram_class_end_gib(i, histogram->largest_gib);

        table_put_text(table, even ? arena_printf(table->arena, "%.0f-%.0f", from, to)
                                   : vram_class_name(table->arena, i));
        table_put_integer(table, bin->jobs);
        table_put_real(table, report_percent((double)bin->jobs, (double)histogram->jobs));
        table_put_integer(table, bin->top_jobs);
        table_put_integer(table, bin->jobs - bin->top_jobs);
        table_put_real(table, bin->gpu_hours);
        table_put_real(table, from);
        table_put_real(table, to);
        from = to;
    }
}

static void add_histogram(struct document *doc, const struct table *table,
                          const struct table_chart *about)
{
    struct chart *chart = document_chart(doc, about->name, about->title, CHART_HISTOGRAM);

    chart->x = (struct axis){.label = "GPU memory", .unit = "GiB"};
    chart->y.label = about->y_label;
    for (const struct chart_column *drawn = about->series; drawn->column; drawn++) {
        struct series *series = chart_add_series(chart, drawn->name);

        for (size_t row = 0; row < table_rows(table); row++) {
            double from = table_real(table, row, "from_gib"), to = table_real(table, row, "to_gib");
            struct point *bin = chart_add_point(chart, series, (from + to) / 2,
                                                table_real(table, row, drawn->column));

            bin->low = from;
            bin->high = to;
        }
    }
}

static void add_chart(struct document *doc, const struct table *table, const char *measure,
                      int64_t top_users, bool by_gpu_sizes)
{
    const struct table_chart about = {
        "memory",
        arena_printf(doc->arena, "Jobs by %s GPU memory%s", measure,
                     by_gpu_sizes ? ", in GiB" : ""),
        CHART_STACKED_BAR,
        "range_gib",
        "jobs",
        NULL,
        CHART_COLUMNS({"top_jobs", top_users == 1
                                       ? "the busiest user"
                                       : arena_printf(doc->arena, "the %s busiest users",
                                                      count_format(doc->arena, top_users))},
                      {"other_jobs", "the others"}),
        0};

    if (by_gpu_sizes)
        report_chart(doc, table, &about);
    else
        add_histogram(doc, table, &about);
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    const struct args *args = &request->args;
    const char *measure = args_text(args, "measure");
    const char *noun = args_switch(args, "array") ? "GPU array task" : "GPU job";
    struct table *sums, *table;
    bool by_gpu_sizes = args_switch(args, "vram-buckets");
    struct histogram histogram;
    struct cutoff_report report;

    if (args_number(args, "top-pct") > WHOLE_PCT)
        return error_usage(err, "--top-pct must be from 0 to 100");
    doc->title = arena_printf(doc->arena, "%ss by %s GPU memory", noun, measure);
    if (cutoff_open(request, doc, DEFAULT_DAYS, &report, err) < 0 ||
        cutoff_table(&report, "commands/reports/memory.sql",
                     BINDINGS(BIND_TEXT("measure", measure),
                              BIND_BOOLEAN("array", args_switch(args, "array")),
                              BIND_REAL("top_pct", args_number(args, "top-pct"))),
                     &sums, err) < 0)
        return -1;
    histogram = count_jobs(sums, by_gpu_sizes);
    table = DOCUMENT_TABLE(doc, "memory", columns);
    table->when_empty =
        histogram.unknown_jobs
            ? arena_printf(doc->arena, "The %s GPU memory is not known for these jobs.", measure)
            : arena_printf(doc->arena, "No %s that counts started in this window.", noun);
    put_bins(table, &histogram);
    if (histogram.jobs)
        add_chart(doc, table, measure, table_integer(sums, 0, "top_users"), by_gpu_sizes);
    if (histogram.jobs && histogram.unknown_jobs)
        document_note(doc, "The %s GPU memory is known for %s of %s; the others are not shown.",
                      measure, count_format(doc->arena, histogram.jobs),
                      count_of(doc->arena, histogram.jobs + histogram.unknown_jobs, noun));
    cutoff_finish(&report, noun);
    return 0;
}

const struct command report_memory_command = {
    .name = "report memory",
    .topic = TOPIC_HISTORY,
    .summary = "the histogram of used, requested or allocated GPU memory",
    .description =
        "Counts GPU jobs by their GPU memory, and sets the users with the most jobs against "
        "the rest. It covers the jobs that started in the last 60 days unless you name "
        "another window.",
    .params =
        (const struct param[]){
            {"measure", PARAM_CHOICE, "MEASURE", .choices = "used,requested,allocated",
             .fallback = "used", .flags = PARAM_POSITIONAL, .help = "which GPU memory"},
            {"top-pct", PARAM_NUMBER, "PCT", .fallback = "10",
             .help = "the share of the users that counts as the busiest"},
            {"array", PARAM_SWITCH, .help = "only the tasks of job arrays"},
            {"vram-buckets", PARAM_SWITCH, .help = "ranges that end at the sizes of real GPUs"},
            {0},
        },
    .groups = CUTOFF_PARAM_GROUPS,
    .examples = EXAMPLES({"report memory --vram-buckets", "which size of GPU would have done"},
                         {"report memory allocated --top-pct 5", "what the busiest twentieth got"}),
    .is_view = true,
    .build = build,
};
