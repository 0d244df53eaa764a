#include "commands/reports/summary_news.h"

#include "base/text.h"
#include "commands/reports/table_chart.h"
#include "commands/reports/usage_sums.h"

#include <math.h>

enum { MOST_NEWS = 3, MOST_NAMED = 8 };
/* As a share of the larger of the two values. */
#define LEAST_CHANGE 0.1

static const struct column account_columns[] = {
    {"account", COLUMN_TEXT, 0, "the group"},
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours within the period"},
    {"previous_gpu_hours", COLUMN_NUMBER, 0, "the same in the period before"},
    {"change_pct", COLUMN_PERCENT, 0, "how much more that is"},
    {"cpu_hours", COLUMN_NUMBER, 0, "allocated CPUs times hours within the period"},
    {"users", COLUMN_COUNT, COLUMN_MINOR, "its users with a job in the period"},
    COST_COLUMN,
};

/* USAGE_TOTAL_ROW if the account has none. */
static size_t row_of(const struct table *sums, const char *account)
{
    for (size_t row = USAGE_TOTAL_ROW + 1; sums && row < table_rows(sums); row++) {
        if (text_equal(table_text(sums, row, "key"), account))
            return row;
    }
    return USAGE_TOTAL_ROW;
}

static double figure_of(const struct table *sums, size_t row, const char *column)
{
    if (!sums || isnan(table_real(sums, USAGE_TOTAL_ROW, column)))
        return NAN;
    return row == USAGE_TOTAL_ROW ? 0 : table_real(sums, row, column);
}

static void put_account(struct table *table, const char *account,
                        const struct period_figures *current, const struct period_figures *previous)
{
    const struct table *sums = current->accounts;
    size_t row = row_of(sums, account);
    double hours = figure_of(sums, row, "gpu_hours");
    double before = figure_of(previous->accounts, row_of(previous->accounts, account), "gpu_hours");

    table_put_text(table, account);
    table_put_real(table, hours);
    table_put_real(table, before);
    table_put_real(table, current->is_covered && previous->is_covered
                              ? report_percent(hours - before, before)
                              : NAN);
    table_put_real(table, figure_of(sums, row, "cpu_hours"));
    table_put_integer(table, row == USAGE_TOTAL_ROW ? 0 : table_integer(sums, row, "users"));
    table_put_real(table, figure_of(sums, row, "cost"));
}

struct table *summary_accounts(struct arena *arena, const struct period_figures *current,
                               const struct period_figures *previous)
{
    struct table *table = REPORT_TABLE(arena, "accounts", account_columns);
    const struct table *const periods[] = {current->accounts, previous->accounts};
    struct map seen = {0};

    for (size_t i = 0; current->accounts && i < ARRAY_LEN(periods); i++) {
        for (size_t row = USAGE_TOTAL_ROW + 1; periods[i] && row < table_rows(periods[i]); row++) {
            if (map_add(arena, &seen, table_text(periods[i], row, "key")))
                put_account(table, table_text(periods[i], row, "key"), current, previous);
        }
    }
    return table;
}

/* 0 if the change is no news. */
static double news_value(const struct period_figures *current,
                         const struct period_figures *previous, enum figure figure)
{
    const struct figure_kind *kind = &figure_kinds[figure];
    double difference = fabs(current->of[figure] - previous->of[figure]);
    double share = difference / fmax(current->of[figure], previous->of[figure]);

    if (kind->least_news == 0 || !figure_is_comparable(current, previous, figure))
        return 0;
    return difference >= kind->least_news && share >= LEAST_CHANGE ? share : 0;
}

/* " Most of that is nlp, with 1,200 more." if one account makes up half of the change. */
static const char *main_mover(struct arena *arena, const struct table *accounts, double change)
{
    for (size_t row = 0; table_rows(accounts) > 1 && row < table_rows(accounts); row++) {
        double own = table_real(accounts, row, "gpu_hours") -
                     table_real(accounts, row, "previous_gpu_hours");
        bool is_largest = own / change >= 0.5;

        for (size_t other = 0; is_largest && other < table_rows(accounts); other++)
            is_largest = !((table_real(accounts, other, "gpu_hours") -
                            table_real(accounts, other, "previous_gpu_hours")) /
                               own >
                           1);
        if (is_largest)
            return arena_printf(arena, " Most of that is %s, with %s %s.",
                                report_category(table_text(accounts, row, "account")),
                                figure_text(arena, FIGURE_GPU_HOURS, fabs(own)),
                                own > 0 ? "more" : "fewer");
    }
    return "";
}

static void tell_change(struct document *doc, const struct period_figures *current,
                        const struct period_figures *previous, enum figure figure,
                        const struct table *accounts)
{
    struct arena *arena = doc->arena;
    double now = current->of[figure], before = previous->of[figure];
    double pct = figure_change_pct(current, previous, figure);

    document_bullet(
        doc, "%s %s%s from %s to %s.%s", figure_kinds[figure].words, now > before ? "rose" : "fell",
        figure_kinds[figure].is_sum && !isnan(pct) ? arena_printf(arena, " by %.0f%%,", fabs(pct))
                                                   : "",
        figure_text(arena, figure, before), figure_text(arena, figure, now),
        figure == FIGURE_GPU_HOURS ? main_mover(arena, accounts, now - before) : "");
}

static void tell_new_users(struct document *doc, text_list names)
{
    size_t count = names.count;

    names.count = count < MOST_NAMED ? count : MOST_NAMED;
    if (count)
        document_bullet(doc, "%s: %s%s.", count_of(doc->arena, (int64_t)count, "new user"),
                        text_join(doc->arena, &names, ", "),
                        count > names.count ? " and others" : "");
}

void summary_add_news(struct document *doc, const struct period_figures *current,
                      const struct period_figures *previous, const struct table *accounts)
{
    bool is_told[FIGURE_COUNT] = {0};
    int told = 0;

    for (; told < MOST_NEWS; told++) {
        enum figure largest = FIGURE_COUNT;
        double most = 0;

        for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
            /* Use is what the report is about, and moves less than the other figures. */
            double value = news_value(current, previous, figure) + (figure == FIGURE_GPU_HOURS);

            if (!is_told[figure] && news_value(current, previous, figure) > 0 && value > most) {
                most = value;
                largest = figure;
            }
        }
        if (largest == FIGURE_COUNT)
            break;
        is_told[largest] = true;
        tell_change(doc, current, previous, largest, accounts);
    }
    if (!current->accounts)
        document_bullet(doc, "The history has nothing of this period.");
    else if (!current->is_covered || !previous->is_covered)
        document_bullet(doc, "The history %s, so sums are not compared.",
                        !previous->accounts    ? "has nothing of the period before"
                        : current->is_covered  ? "covers only a part of the period before"
                        : previous->is_covered ? "covers only a part of this period"
                                               : "covers only a part of either period");
    else if (!told)
        document_bullet(doc, "Little changed from the period before.");
    tell_new_users(doc, current->new_users);
}
