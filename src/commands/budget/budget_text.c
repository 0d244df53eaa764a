#include "commands/budget/budget_text.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/text.h"
#include "request/report.h"

#include <math.h>

enum { MOST_NOTES = 4 };

static const struct column columns[] = {
    {"account", COLUMN_TEXT, 0, "the account, with those below it; none for the budget of a QoS"},
    {"resource", COLUMN_TEXT, 0,
     "what it is in: gpu_hours, cpu_hours, billing_hours, cost and the like"},
    {"limit", COLUMN_NUMBER, 0, "the budget"},
    {"used", COLUMN_NUMBER, 0, "what is spent, after any decay"},
    {"left", COLUMN_NUMBER, 0, "the rest; below 0 if it is overdrawn"},
    {"runs_out", COLUMN_TIME, 0, "when it runs out at the recent rate, or did; none if it lasts"},
    {"used_pct", COLUMN_PERCENT, COLUMN_ALERT, "the share that is spent"},
    {"qos", COLUMN_TEXT, COLUMN_OPTIONAL, "the QoS whose budget it is"},
    {"user", COLUMN_TEXT, COLUMN_OPTIONAL, "the one user whose budget it is"},
    {"gpu_type", COLUMN_TEXT, COLUMN_OPTIONAL, "the one type of GPU that it is for"},
    {"per_day", COLUMN_NUMBER, COLUMN_MINOR, "the burn rate: the mean of the last 14 days"},
    {"running", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR,
     "what running jobs will add if they reach their time limits"},
    {"waiting", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR, "the same for waiting jobs"},
    {"from", COLUMN_TIME, COLUMN_DETAIL, "from when its use counts"},
    {"until", COLUMN_TIME, COLUMN_DETAIL, "when it ends, or its use is reset"},
    {"half_life_s", COLUMN_SECONDS, COLUMN_DETAIL, "the time in which its use decays to half"},
    {"enforced", COLUMN_BOOLEAN, COLUMN_DETAIL, "whether the scheduler holds jobs back for it"},
};

struct table *budgets_table(const struct budgets *budgets)
{
    struct table *table = REPORT_TABLE(budgets->request->arena, "budgets", columns);

    VECTOR_EACH (budget, budgets->list) {
        table_put_text(table, budget->account);
        table_put_text(table, budget->resource);
        table_put_real(table, budget->limit);
        table_put_real(table, budget->used);
        table_put_real(table, budget->limit - budget->used);
        table_put_integer(table, budget->runs_out);
        table_put_real(table, report_percent(budget->used, budget->limit));
        table_put_text(table, budget->qos);
        table_put_text(table, budget->user);
        table_put_text(table, budget->quota ? budget->quota->name : NULL);
        table_put_real(table, budget->per_day);
        table_put_real(table, budget->running);
        table_put_real(table, budget->waiting);
        table_put_integer(table, budget->from);
        table_put_integer(table, budget->until);
        table_put_integer(table, budget->half_life_s ? budget->half_life_s : UNKNOWN);
        table_put_integer(table, budget->quota && !isnan(budget->used) &&
                                     !budgets->snapshot->policy.limits_are_ignored);
    }
    return table;
}

const char *budget_unit_words(const struct budgets *budgets, const struct budget *budget)
{
    struct arena *arena = budgets->request->arena;

    if (budget->is_money)
        return config_text(budgets->request->config, "prices.currency", "in money");
    return arena_printf(
        arena, "%s hours",
        quota_unit_words(arena, budget->unit, budget->quota ? budget->quota->name : NULL));
}

static const char *amount_text(struct arena *arena, double amount)
{
    return real_format(arena, amount, fabs(amount) < 100 && amount != round(amount));
}

static void add_outlook(struct buffer *text, struct arena *arena, const struct budget *budget)
{
    const char *end = known(budget->until) ? time_format_as(arena, budget->until,
                                                            budget->quota ? "its reset on %Y-%m-%d"
                                                                          : "its end on %Y-%m-%d")
                                           : NULL;

    if (!(budget->per_day > 0))
        return;
    buffer_printf(text, " At %s a day", amount_text(arena, budget->per_day));
    if (budget->half_life_s)
        buffer_printf(text, ", with use halving in %s,",
                      duration_format(arena, budget->half_life_s));
    if (known(budget->runs_out))
        buffer_printf(text, " it runs out on %s%s%s.",
                      time_format_as(arena, budget->runs_out, "%Y-%m-%d"), end ? ", before " : "",
                      end ? end : "");
    else
        buffer_printf(text, " it lasts%s%s.", end ? " until " : "", end ? end : "");
}

const char *budget_sentence(const struct budgets *budgets, const struct budget *budget)
{
    struct arena *arena = budgets->request->arena;
    const char *limit = arena_printf(arena, "%s %s", amount_text(arena, budget->limit),
                                     budget_unit_words(budgets, budget));
    double left = budget->limit - budget->used, committed = budget->running + budget->waiting;
    struct buffer text = {0};

    buffer_add_text(&text, budget_holder(arena, budget));
    if (isnan(left)) {
        buffer_printf(&text, " has a budget of %s, whose use is not known.", limit);
    } else if (known(budget->until) && budget->until <= budgets->request->now) {
        buffer_printf(&text, " used %s of its %s, in a period that ended on %s.",
                      amount_text(arena, budget->used), limit,
                      time_format_as(arena, budget->until, "%Y-%m-%d"));
    } else if (left <= 0) {
        buffer_printf(&text, " has spent its budget: %s of %s.", amount_text(arena, budget->used),
                      limit);
    } else {
        buffer_printf(&text, " has %s of its %s left.", amount_text(arena, left), limit);
        add_outlook(&text, arena, budget);
        if (committed > 0)
            buffer_printf(&text, " Running and waiting jobs may take up to %s%s.",
                          amount_text(arena, committed),
                          committed > left ? ", which is more than is left" : "");
    }
    return buffer_finish(&text, arena);
}

void budgets_add_notes(struct document *doc, const struct budgets *budgets)
{
    for (size_t i = 0; i < budgets->notes.count && i < MOST_NOTES; i++)
        document_note(doc, "%s", budgets->notes.items[i]);
    if (budgets->notes.count > MOST_NOTES)
        document_note(doc, "Other budgets lack some of their use too.");
}

static bool has_store(struct request *request)
{
    struct error ignored;
    struct store store;
    const char *path;

    return request_store_path(request, &path, &ignored) == 0 &&
           store_open(request->arena, path, &store, &ignored) == 0 && store.exists;
}

void budgets_note_spent(struct request *request, struct document *doc, const char *accounts)
{
    struct budgets budgets = {request};
    struct error ignored;

    if (!accounts || !*accounts || !config_get(request->config, "budgets") || !has_store(request) ||
        request_history_of(request, NULL, (struct window){request->now, request->now + 1},
                           &(struct filter){0}, &budgets.history, &ignored) < 0 ||
        prices_define(budgets.history, &ignored) < 0 ||
        budgets_find(&budgets, accounts, &ignored) < 0 || budgets_forecast(&budgets, &ignored) < 0)
        return;
    VECTOR_EACH (budget, budgets.list) {
        if (budget->used >= budget->limit && budget_is_at_risk(budget, request->now))
            document_note(doc, "Account %s The scheduler does not enforce this one.",
                          budget_sentence(&budgets, budget));
    }
}
