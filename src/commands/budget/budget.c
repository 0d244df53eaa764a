/* How much of each budget is left, and for how long. */
#include "base/text.h"
#include "commands/budget/budget_details.h"
#include "request/report.h"

#include <sys/param.h>

enum { MOST_DETAILED = 4, MOST_TOLD = 8, PREVIEW_SPENDERS = 15 };

/* A scheduler's budgets need no history, and configured ones no scheduler; but one must be there.
 */
static int open_sources(struct request *request, struct document *doc, struct budgets *budgets,
                        struct error *err)
{
    const struct filter filter = {.cluster = args_text(&request->args, "cluster")};
    struct window window = {request->now - BURN_DAYS * DAY_S, request->now + 1};
    bool names_history = args_given(&request->args, "db") || args_given(&request->args, "store");
    bool names_scheduler =
        args_given(&request->args, "from") || args_given(&request->args, "scheduler");
    struct error failure = {0};
    int64_t first_time;

    if ((names_scheduler || !args_given(&request->args, "db")) &&
        request_snapshot(request, doc, SNAPSHOT_ALL, 0, &budgets->snapshot, &failure) < 0) {
        budgets->snapshot = NULL;
        if (names_scheduler || failure.wrong_usage || !config_get(request->config, "budgets")) {
            *err = failure;
            return -1;
        }
        document_note(doc, "The scheduler's own budgets and its queue are not known: %s.",
                      failure.text);
    }
    if (budgets_first_time(request, &first_time, err) < 0)
        return -1;
    window.since = MIN(window.since, first_time);
    if (request_history_of(request, doc, window, &filter, &budgets->history, &failure) == 0)
        return prices_define(budgets->history, err);
    if (names_history || !budgets->snapshot) {
        *err = failure;
        return -1;
    }
    budgets->history = NULL;
    document_note(doc, "Burn rates are not known: %s.", failure.text);
    return 0;
}

/* NULL for one who has none, such as an administrator. */
static int find_own_accounts(const struct budgets *budgets, const char *user, const char **accounts,
                             struct error *err)
{
    const struct request *request = budgets->request;
    struct table *used;
    text_list own = {0};

    for (size_t i = 0; budgets->snapshot && i < budgets->snapshot->policy.associations.count; i++) {
        const struct association *association = &budgets->snapshot->policy.associations.items[i];

        if (user && text_equal(association->user, user))
            *VECTOR_PUSH(request->arena, own) = association->account;
    }
    if (!own.count && budgets->history) {
        if (history_table(budgets->history, "commands/budget/own_accounts.sql",
                          BINDINGS(BIND_TEXT("user", user)), &used, err) < 0)
            return -1;
        for (size_t row = 0; row < table_rows(used); row++)
            *VECTOR_PUSH(request->arena, own) = table_text(used, row, "account");
    }
    *accounts = own.count && !request->scope ? text_join(request->arena, &own, ",") : NULL;
    return 0;
}

/* The budget of a single member is their own business, unless their account was named. */
static void drop_other_members(struct budgets *budgets, const char *user)
{
    size_t kept = 0;

    VECTOR_EACH (budget, budgets->list) {
        if (!budget->user || text_equal(budget->user, user))
            budgets->list.items[kept++] = *budget;
    }
    budgets->list.count = kept;
}

static int add_details(struct document *doc, const struct budgets *budgets, struct error *err)
{
    struct table *spenders = spenders_table(doc->arena);
    bool wants_all = text_equal(args_text(&budgets->request->args, "table"), "spenders");

    for (size_t i = 0; i < budgets->list.count && (wants_all || i < MOST_DETAILED); i++) {
        if (budget_add_details(budgets, &budgets->list.items[i], spenders, wants_all ? NULL : doc,
                               err) < 0)
            return -1;
    }
    spenders->detail = !table_rows(spenders);
    spenders->preview_rows = PREVIEW_SPENDERS;
    if (table_rows(spenders))
        document_section(doc, "Who spent it");
    document_add_table(doc, spenders);
    if (!wants_all && budgets->list.count > MOST_DETAILED)
        document_text(
            doc, "Charts and spenders are of the first %d budgets; name an account for its own.",
            MOST_DETAILED);
    return 0;
}

static const char *why_none(const struct budgets *budgets, const char *accounts)
{
    const struct request *request = budgets->request;

    if (request->scope)
        return "There is no budget that you may see.";
    if (accounts)
        return arena_printf(request->arena, "No known budget bears on %s; --all shows every one.",
                            accounts);
    return budgets->snapshot && budgets->snapshot->scheduler
               ? "The scheduler shows no budget, and the configuration sets none."
               : "The configuration sets no budget.";
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    text_list named = args_all(&request->args, "account");
    const char *accounts = named.count ? text_join(request->arena, &named, ",") : NULL,
               *user = NULL;
    struct budgets budgets = {request};

    doc->title = "Budgets";
    if (accounts && args_switch(&request->args, "all"))
        return error_usage(err, "name accounts or give --all, not both");
    if (open_sources(request, doc, &budgets, err) < 0)
        return -1;
    if (!accounts && !args_switch(&request->args, "all")) {
        user = request_live_caller(request);
        if (find_own_accounts(&budgets, user, &accounts, err) < 0)
            return -1;
    }
    if (budgets_find(&budgets, accounts, err) < 0)
        return -1;
    if (user && accounts && !text_equal(accounts, "root"))
        drop_other_members(&budgets, user);
    if (budgets_forecast(&budgets, err) < 0)
        return -1;
    for (size_t i = 0; i < budgets.list.count && i < MOST_TOLD; i++) {
        if (budgets.list.count <= MOST_DETAILED ||
            budget_is_at_risk(&budgets.list.items[i], request->now))
            document_bullet(doc, "%s", budget_sentence(&budgets, &budgets.list.items[i]));
    }
    document_add_table(doc, budgets_table(&budgets))->when_empty = why_none(&budgets, accounts);
    budgets_add_notes(doc, &budgets);
    if (budgets.snapshot && budgets.snapshot->policy.quotas.failure)
        document_note(doc, "The scheduler's own budgets are not known: %s.",
                      budgets.snapshot->policy.quotas.failure);
    return add_details(doc, &budgets, err);
}

const struct command budget_command = {
    .name = "budget",
    .aliases = "budgets",
    .topic = TOPIC_HISTORY,
    .summary = "how much of each budget is left, and when it runs out",
    .description =
        "Gives the limit, use, burn rate and end of the budgets that bear on your accounts, or on "
        "those that you name: the scheduler's own limits in minutes, of accounts, their parents "
        "and QoS, and those under 'budgets' in the configuration. It adds who spent them, and "
        "what running and waiting jobs have committed.",
    .params =
        (const struct param[]){
            {"account", PARAM_LIST, "ACCOUNT", .letter = 'A',
             .flags = PARAM_POSITIONAL | PARAM_REPEATED,
             .help = "these accounts, in place of your own"},
            {"all", PARAM_SWITCH, .help = "every budget"},
            {"cluster", PARAM_LIST, "NAME", .help = "only this cluster"},
            {0},
        },
    .groups = PARAM_GROUPS(&history_params, &live_params),
    .examples = EXAMPLES({"budget", "what your groups have left"},
                         {"budget vision -o vision.html", "a page to send"},
                         {"budget --all", "every budget, those that run out first at the top"}),
    .is_view = true,
    .queue = QUEUE_IF_ANY,
    .build = build,
};
