#include "commands/reports/pi_overview.h"

#include "base/text.h"
#include "commands/budget/budget_details.h"
#include "commands/reports/usage_sums.h"

enum { MOST_CHANGES = 3, MOST_BUDGETS_TOLD = 4, PREVIEW_MEMBERS = 30 };

static const struct column change_columns[] = {
    {"user", COLUMN_TEXT, 0, "whose jobs they are"},
    {"rule", COLUMN_TEXT, 0, "the rule of 'muster waste' that flags them"},
    {"jobs", COLUMN_COUNT, 0, "flagged jobs"},
    {"wasted_gpu_hours", COLUMN_NUMBER, 0, "their unused GPU hours"},
    {"wasted_cpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL, "their unused core hours"},
    {"evidence", COLUMN_TEXT, COLUMN_PROSE, "what the jobs did"},
    {"option", COLUMN_TEXT, 0, "a request that would have done for each of them"},
};

static int add_budgets(struct request *request, struct document *doc, struct history *history,
                       struct error *err)
{
    struct budgets budgets;

    if (budgets_read(request, history, history->filter.account, &budgets, err) < 0)
        return -1;
    if (budgets.list.count)
        document_section(doc, "Budget");
    for (size_t i = 0; i < budgets.list.count && i < MOST_BUDGETS_TOLD; i++)
        document_bullet(doc, "%s", budget_sentence(&budgets, &budgets.list.items[i]));
    document_add_table(doc, budgets_table(&budgets))->detail =
        budgets.list.count <= MOST_BUDGETS_TOLD;
    budgets_add_notes(doc, &budgets);
    return 0;
}

int pi_add_overview(struct request *request, struct document *doc, struct history *history,
                    double *gpu_hours, struct error *err)
{
    text_list keys = text_split(doc->arena, "user", ',');
    struct table *sums, *members;

    if (usage_read(history, &keys, false, &sums, err) < 0)
        return -1;
    *gpu_hours = table_real(sums, USAGE_TOTAL_ROW, "gpu_hours");
    if (table_integer(sums, USAGE_TOTAL_ROW, "jobs"))
        document_text(doc, "In all: %s.", usage_describe(history, sums));
    usage_add_totals(doc, history, sums);
    if (add_budgets(request, doc, history, err) < 0)
        return -1;
    members = usage_table(sums, "members", &keys);
    members->preview_rows = PREVIEW_MEMBERS;
    members->detail = args_switch(&request->args, "aggregate");
    if (!members->detail)
        document_section(doc, "Members");
    else
        table_slice(members, 0, 0);
    document_add_table(doc, members);
    return 0;
}

static void add_change(struct document *doc, const struct waste *waste, size_t row,
                       struct table *changes)
{
    const struct table *findings = waste->findings;
    const struct rule *rule = waste_policy_rule(waste->policy, table_text(findings, row, "rule"));
    const char *option = table_text(findings, row, "option");
    bool of_gpus = table_real(findings, row, "wasted_gpu_hours") > 0;
    double hours = table_real(findings, row, of_gpus ? "wasted_gpu_hours" : "wasted_cpu_hours");

    table_copy_row(changes, findings, row);
    document_bullet(doc, "%s: %s %s%s. %s%s%s", table_text(findings, row, "user"),
                    count_of(doc->arena, table_integer(findings, row, "jobs"), "job"),
                    table_text(findings, row, "evidence"),
                    hours > 0 ? arena_printf(doc->arena, ", which left %s %s hours unused",
                                             real_format(doc->arena, hours, hours < 10),
                                             of_gpus ? "GPU" : "CPU")
                              : "",
                    rule->advice, option ? " What to try: " : "", option ? option : "");
}

/* Several rules may flag the same jobs, so each person comes once. */
void pi_add_changes(struct document *doc, const struct waste *waste)
{
    struct table *changes = DOCUMENT_TABLE(doc, "changes", change_columns);
    struct map named = {0};

    changes->detail = true;
    if (!waste->findings || !table_rows(waste->findings))
        return;
    document_text(doc, "What would save most:");
    for (size_t row = 0; row < table_rows(waste->findings) && table_rows(changes) < MOST_CHANGES;
         row++) {
        if (map_add(doc->arena, &named, table_text(waste->findings, row, "user")))
            add_change(doc, waste, row, changes);
    }
}
