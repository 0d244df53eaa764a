/* A week's or a month's report: the period beside the one before. */
#include "base/text.h"
#include "commands/budget/budget_text.h"
#include "commands/outreach/settings.h"
#include "commands/reports/cutoff.h"
#include "commands/reports/gpu_charts.h"
#include "commands/reports/summary_mail.h"
#include "commands/reports/summary_news.h"
#include "commands/reports/usage_sums.h"

#include <math.h>
#include <sys/param.h>

/* These keep it to two printed pages. */
enum { MOST_ACCOUNTS = 8, MOST_BUDGETS = 5 };

static const struct column columns[] = {
    {"figure", COLUMN_TEXT, 0, "what is counted, with its unit"},
    {"value", COLUMN_NUMBER, 0, "in the period"},
    {"previous", COLUMN_NUMBER, 0, "in the period before"},
    {"change_pct", COLUMN_PERCENT, 0,
     "how much more that is; unknown if the history lacks a part of either"},
    {"meaning", COLUMN_TEXT, COLUMN_MINOR, "the figure in words"},
};

/* The same for people, each amount with its unit. */
static const struct column shown_columns[] = {
    {"figure", COLUMN_TEXT, 0, "what is counted"},
    {"this_period", COLUMN_TEXT, COLUMN_AMOUNT, "in the period"},
    {"previous", COLUMN_TEXT, COLUMN_AMOUNT, "in the period before"},
    {"change", COLUMN_TEXT, COLUMN_AMOUNT, "in percent; for a share, in percentage points"},
};

struct periods {
    struct window current, previous;
    const char *name; /* NULL unless it is one of the calendar */
    bool is_over;
};

/* The default is the last whole week, and "month" is short for the last whole month. */
static int name_period(struct request *request, struct error *err)
{
    const char *name = request_names_window(request) ? args_text(&request->args, "period") : "week";

    if (period_parse_name(name, &(enum period){0}) < 0)
        return 0;
    return args_add(&request->args, args_find(&request->args, "period"),
                    arena_printf(request->arena, "last %s", name), err);
}

/* A period that goes on is set beside as much of the one before. */
static int find_periods(struct request *request, struct periods *periods, struct error *err)
{
    struct window *current = &periods->current, *previous = &periods->previous;
    int64_t length_s;

    *periods = (struct periods){0};
    if (name_period(request, err) < 0 || request_window(request, 0, current, err) < 0)
        return -1;
    if (!known(current->since))
        return error_usage(err,
                           "a summary needs a period with a start, such as --period 'last month'");
    if (current->since > request->now)
        return error_usage(err, "that period has not begun");
    /* A window up to now ends a second later, so as to include it. */
    length_s = current->until - current->since - (current->until == request->now + 1);
    *previous = (struct window){MAX(current->since - length_s, 0), current->since};
    for (enum period unit = PERIOD_DAY; unit <= PERIOD_YEAR; unit++) {
        if (period_start(unit, current->since) == current->since &&
            period_next(unit, current->since) == current->until) {
            previous->since = period_start(unit, current->since - 1);
            periods->name = period_label(request->arena, unit, current->since);
        }
    }
    periods->is_over = current->until <= request->now;
    if (current->until > request->now + 1) {
        current->until = request->now + 1;
        previous->until = MIN(previous->since + current->until - current->since, previous->until);
    }
    return 0;
}

/* Without a store the scheduler is asked for each period; otherwise one history serves both. */
static int select_period(struct request *request, struct history **history, struct window window,
                         struct error *err)
{
    if ((*history)->asked.since != (*history)->asked.until &&
        window.since != (*history)->window.since) {
        if (request_history_of(request, NULL, window, &(*history)->filter, history, err) < 0 ||
            prices_define(*history, err) < 0 || cutoff_define(request, *history, err) < 0)
            return -1;
    } else if (window.since == (*history)->window.since &&
               window.until == (*history)->window.until) {
        return 0;
    }
    (*history)->window = window;
    return history_select(*history, err) < 0 ? -1 : coverage_read(*history, request->now, err);
}

static int read_periods(struct request *request, struct history *history,
                        const struct periods *periods, struct period_figures *current,
                        struct period_figures *previous, struct error *err)
{
    struct history *earlier = history;
    const struct coverage *coverage;

    if (select_period(request, &history, periods->current, err) < 0 ||
        figures_read(request, history, current, err) < 0)
        return -1;
    coverage = history->coverage;
    if (select_period(request, &earlier, periods->previous, err) < 0 ||
        figures_read(request, earlier, previous, err) < 0)
        return -1;
    history->window = periods->current;
    history->coverage = coverage;
    if (history_select(history, err) < 0)
        return -1;
    return args_switch(&request->args, "brief")
               ? 0
               : figures_count_new_users(history, current, previous, err);
}

static const char *change_text(struct arena *arena, const struct period_figures *current,
                               const struct period_figures *previous, enum figure figure)
{
    bool is_share = figure_kinds[figure].unit == IN_PERCENT;
    double change = is_share ? current->of[figure] - previous->of[figure]
                             : figure_change_pct(current, previous, figure);
    const char *size = isnan(change) ? NULL : real_format(arena, fabs(change), is_share);

    if (!size)
        return NULL;
    if (!strpbrk(size, "123456789"))
        return "same";
    return arena_printf(arena, "%c%s%s", change > 0 ? '+' : '-', size, is_share ? " points" : "%");
}

/* Whoever sorts the table or picks its columns gets to see that one. */
static void add_figures(struct document *doc, struct shape shape,
                        const struct period_figures *current, const struct period_figures *previous)
{
    struct table *table = doc->main_table = DOCUMENT_TABLE(doc, "summary", columns);
    struct table *shown = DOCUMENT_TABLE(doc, "figures", shown_columns);

    shown->detail = shape.columns || shape.sort || known(shape.limit);
    table->detail = !shown->detail;
    table->when_empty = shown->when_empty = "No figure is known.";
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        /* Without prices or budgets, these two are not so much unknown as beside the point. */
        if ((figure == FIGURE_COST || figure == FIGURE_BUDGETS_AT_RISK) &&
            isnan(current->of[figure]))
            continue;
        table_put_text(table, figure_kinds[figure].name);
        table_put_real(table, current->of[figure]);
        table_put_real(table, previous->of[figure]);
        table_put_real(table, figure_change_pct(current, previous, figure));
        table_put_text(table, figure_kinds[figure].words);
        if (isnan(current->of[figure]) && isnan(previous->of[figure]))
            continue;
        table_put_text(shown, figure == FIGURE_COST && current->currency
                                  ? arena_printf(doc->arena, "Cost in %s", current->currency)
                                  : figure_kinds[figure].label);
        table_put_text(shown, figure_text(doc->arena, figure, current->of[figure]));
        table_put_text(shown, figure_text(doc->arena, figure, previous->of[figure]));
        table_put_text(shown, change_text(doc->arena, current, previous, figure));
    }
}

/* Keeps those that are at risk now, and gives their number; NAN if there is no budget. */
static double keep_at_risk(struct budgets *budgets)
{
    size_t kept = 0;

    if (!budgets->list.count)
        return NAN;
    VECTOR_EACH (budget, budgets->list) {
        if (budget_is_at_risk(budget, budgets->request->now))
            budgets->list.items[kept++] = *budget;
    }
    budgets->list.count = kept;
    return (double)kept;
}

static void add_budgets(struct document *doc, const struct budgets *budgets)
{
    if (budgets->list.count)
        document_section(doc, "Budgets at risk");
    for (size_t i = 0; i < budgets->list.count && i < MOST_BUDGETS; i++)
        document_bullet(doc, "%s", budget_sentence(budgets, &budgets->list.items[i]));
    if (budgets->list.count > MOST_BUDGETS)
        document_text(doc, "'muster budget --all' has the other %zu.",
                      budgets->list.count - MOST_BUDGETS);
    document_add_table(doc, budgets_table(budgets))->detail = true;
}

static void add_accounts(struct document *doc, struct table *accounts)
{
    accounts->preview_rows = MOST_ACCOUNTS;
    accounts->detail = table_rows(accounts) < 2;
    if (!accounts->detail)
        document_section(doc, "Accounts");
    document_add_table(doc, accounts);
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct period_figures *current = ARENA_NEW(request->arena, struct period_figures);
    struct period_figures *previous = ARENA_NEW(request->arena, struct period_figures);
    bool mails = args_switch(&request->args, "mail");
    const char *outcome = NULL;
    struct cutoff_report report;
    struct periods periods;
    struct budgets budgets = {request};
    struct table *accounts;

    if (find_periods(request, &periods, err) < 0)
        return -1;
    if (mails && !periods.is_over)
        return error_usage(err,
                           "--mail needs a period that is over, such as --period 'last month'");
    doc->title = periods.name ? arena_printf(doc->arena, "Summary of %s", periods.name) : "Summary";
    if (cutoff_open(request, doc, 0, &report, err) < 0 ||
        read_periods(request, report.history, &periods, current, previous, err) < 0 ||
        (!args_switch(&request->args, "brief") &&
         budgets_read(request, report.history, report.history->filter.account, &budgets, err) < 0))
        return -1;
    current->of[FIGURE_BUDGETS_AT_RISK] = keep_at_risk(&budgets);
    accounts = summary_accounts(doc->arena, current, previous);
    document_fact(doc, "Previous", window_describe(doc->arena, &periods.previous));
    summary_add_news(doc, current, previous, accounts);
    add_budgets(doc, &budgets);
    budgets_add_notes(doc, &budgets);
    document_section(doc, "Figures");
    document_caption(doc, arena_printf(doc->arena, "Previous is %s.",
                                       window_describe(doc->arena, &periods.previous)));
    add_figures(doc, request_shape(request), current, previous);
    add_accounts(doc, accounts);
    /* Mail programs show no chart that is drawn in the page itself. */
    if (mails && summary_mail(request, doc, report.history, &outcome, err) < 0)
        return -1;
    if (outcome)
        document_note(doc, "%s", outcome);
    if (current->timeline.starts.count > 1 && !gpu_chart_capacity(doc, &current->timeline))
        gpu_chart_demand(doc, &current->timeline);
    return 0;
}

const struct command report_summary_command = {
    .name = "report summary",
    .topic = TOPIC_HISTORY,
    .summary = "a week or a month beside the one before, on two pages",
    .description =
        "Sets use, utilisation, waits, waste, failures and new users beside those of the period "
        "before, says what changed most, and names the budgets at risk. The period is the last "
        "whole week unless you name another.\n"
        "With --mail it also goes to outreach.staff_address, once for each period, so cron may try "
        "every day.",
    .params =
        (const struct param[]){
            {"brief", PARAM_SWITCH,
             .help = "only use and capacity, which are quick over any period"},
            {"mail", PARAM_SWITCH, .flags = PARAM_LOCAL,
             .help = "send it to staff, unless this period's was sent"},
            {0},
        },
    .groups = PARAM_GROUPS(&window_params, &filter_params, &cutoff_params, &history_params,
                           &scheduler_params, &ledger_params),
    .examples = EXAMPLES({"report summary", "last week"},
                         {"report summary --period 'last month' -o month.html", "a page to print"}),
    .is_view = true,
    .queue = QUEUE_IF_ANY,
    .build = build,
};
