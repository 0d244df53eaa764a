#include "commands/budget/budgets.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "model/site.h"
#include "placement/quota_caps.h"
#include "request/live_source.h"

#include <math.h>
#include <sys/param.h>

const struct config_key budget_config_keys[] = {
    {"budgets.*.gpu_hours", CONFIG_NUMBER,
     "the GPU hours that an account, with those below it, may use"},
    {"budgets.*.cpu_hours", CONFIG_NUMBER, "the same in CPU hours"},
    {"budgets.*.cost", CONFIG_NUMBER, "the same in money, at the configured prices"},
    {"budgets.*.from", CONFIG_TEXT, "the date from which its use counts"},
    {"budgets.*.until", CONFIG_TEXT, "the date on which it ends, which is not included"},
    {"budgets.*.period", CONFIG_TEXT,
     "in place of both: 2026-Q4, or to renew it each week, month, quarter or year"},
    {0},
};

static const char *const resources[UNIT_COUNT] = {
    [UNIT_GPU] = "gpu_hours",   [UNIT_CPU] = "cpu_hours", [UNIT_BILLING] = "billing_hours",
    [UNIT_NODE] = "node_hours", [UNIT_MIB] = "mib_hours", [UNIT_JOB] = "job_hours",
};

static const struct budget blank = {.from = UNKNOWN,
                                    .until = UNKNOWN,
                                    .used = NAN,
                                    .per_day = NAN,
                                    .running = NAN,
                                    .waiting = NAN,
                                    .runs_out = UNKNOWN};

void budgets_ask_scheduler(struct budgets *budgets)
{
    struct request *request = budgets->request;
    const struct snapshot *snapshot;
    struct error ignored;

    /* A server asks the scheduler only through its cache, and a file may be of any cluster. */
    if (!request->snapshot && (request->watch_database || args_given(&request->args, "db")))
        return;
    if (request_snapshot(request, NULL, SNAPSHOT_ALL, 0, &snapshot, &ignored) == 0)
        budgets->snapshot = snapshot;
}

static int read_date(const struct request *request, const json_t *settings, const char *key,
                     int64_t *time, struct error *err)
{
    const char *text = json_text_at(settings, key);

    if (text && time_parse_typed(text, request->now, time) < 0)
        return error_set(err, "%s must be a date such as 2026-07-01, not '%s'", key, text);
    return 0;
}

static int read_period(const struct request *request, const json_t *settings, struct budget *budget,
                       struct error *err)
{
    const char *name = json_text_at(settings, "period");
    struct named_period period;

    if (read_date(request, settings, "from", &budget->from, err) < 0 ||
        read_date(request, settings, "until", &budget->until, err) < 0)
        return -1;
    if (known(budget->until) && budget->from >= budget->until)
        return error_set(err, "from must be before until");
    if (!name)
        return 0;
    if (known(budget->from) || known(budget->until))
        return error_set(err, "period cannot go with from or until");
    if (period_parse(name, request->now, &period) < 0 &&
        period_parse(arena_printf(request->arena, "this %s", name), request->now, &period) < 0)
        return error_set(
            err, "period must be week, month, quarter, year or one such as 2026-Q4, not '%s'",
            name);
    budget->from = period.since;
    budget->until = period.until;
    return 0;
}

static int add_configured(struct budgets *budgets, struct error *err)
{
    const struct request *request = budgets->request;
    const struct budget kinds[] = {{.resource = resources[UNIT_GPU], .unit = UNIT_GPU},
                                   {.resource = resources[UNIT_CPU], .unit = UNIT_CPU},
                                   {.resource = "cost", .is_money = true}};
    const char *account;
    json_t *settings;

    json_object_foreach (config_get(request->config, "budgets"), account, settings) {
        struct budget budget = blank;
        size_t before = budgets->list.count;

        budget.account = account;
        if (read_period(request, settings, &budget, err) < 0)
            return error_prefix(err, "%s: budgets.%s", request->config->path, account);
        for (const struct budget *kind = kinds; kind < kinds + ARRAY_LEN(kinds); kind++) {
            budget.resource = kind->resource;
            budget.unit = kind->unit;
            budget.is_money = kind->is_money;
            budget.limit = json_number_value(json_object_get(settings, kind->resource));
            if (json_object_get(settings, kind->resource))
                *VECTOR_PUSH(request->arena, budgets->list) = budget;
        }
        if (budgets->list.count == before)
            return error_set(err, "%s: budgets.%s needs gpu_hours, cpu_hours or cost",
                             request->config->path, account);
    }
    return 0;
}

int budgets_first_time(const struct request *request, int64_t *time, struct error *err)
{
    struct request copy = *request;
    struct budgets configured = {&copy};

    if (add_configured(&configured, err) < 0)
        return -1;
    *time = INT64_MAX;
    VECTOR_EACH (budget, configured.list)
        *time = MIN(*time, budget->from);
    return 0;
}

static void add_schedulers(struct budgets *budgets)
{
    struct arena *arena = budgets->request->arena;
    const struct policy *policy = &budgets->snapshot->policy;

    VECTOR_EACH (quota, policy->quotas.limits) {
        struct budget budget = blank;

        if (quota->kind != QUOTA_SPENT)
            continue;
        budget.account = quota->account;
        budget.qos = quota->qos;
        budget.user = quota->user;
        budget.quota = quota;
        budget.unit = quota->unit;
        budget.resource = resources[quota->unit];
        budget.limit = (double)quota->most / (double)MINUTE_S;
        budget.used = policy->quotas.is_uncounted ? NAN : (double)quota->used / (double)MINUTE_S;
        if (quota_recovers(policy, quota)) {
            budget.half_life_s = policy->quotas.half_life_s;
            budget.from = policy->quotas.last_reset ? policy->quotas.last_reset : UNKNOWN;
            budget.until = policy->quotas.next_reset ? policy->quotas.next_reset : UNKNOWN;
        }
        *VECTOR_PUSH(arena, budgets->list) = budget;
    }
}

/* Each account's children, as the scheduler has them now, and else as the history last had them. */
static int read_tree(const struct budgets *budgets, struct map *children, struct error *err)
{
    struct arena *arena = budgets->request->arena;
    VECTOR(struct account_link) links = {0};
    const small_table *stored = NULL;
    struct map placed = {0};

    for (size_t i = 0; budgets->snapshot && i < budgets->snapshot->policy.associations.count; i++) {
        const struct association *own = &budgets->snapshot->policy.associations.items[i];

        if (!own->user && own->parent)
            *VECTOR_PUSH(arena, links) = (struct account_link){NULL, own->account, own->parent};
    }
    if (budgets->history && history_small_table(budgets->history, STORE_ACCOUNTS, &stored, err) < 0)
        return -1;
    for (size_t i = 0; stored && i < stored->count; i++)
        *VECTOR_PUSH(arena, links) = *(const struct account_link *)stored->items[i];
    VECTOR_EACH (link, links) {
        void **list = map_place(arena, children, link->parent);

        *list = *list ? *list : ARENA_NEW(arena, text_list);
        if (map_add(arena, &placed, link->account))
            *VECTOR_PUSH(arena, *(text_list *)*list) = link->account;
    }
    return 0;
}

static const char *with_subaccounts(struct arena *arena, const struct map *children,
                                    const char *accounts)
{
    text_list found = text_split(arena, accounts, ',');
    struct map seen = {0};

    VECTOR_EACH (account, found)
        map_add(arena, &seen, *account);
    for (size_t i = 0; i < found.count; i++) {
        const text_list *below = map_get(children, found.items[i]);

        for (size_t j = 0; below && j < below->count; j++) {
            if (map_add(arena, &seen, below->items[j]))
                *VECTOR_PUSH(arena, found) = below->items[j];
        }
    }
    return text_join(arena, &found, ",");
}

static bool may_use_qos(const struct snapshot *snapshot, const char *accounts, const char *qos)
{
    VECTOR_EACH (association, snapshot->policy.associations) {
        if (text_in_list(association->qos, qos) && text_in_list(accounts, association->account))
            return true;
    }
    VECTOR_EACH (partition, snapshot->policy.partitions) {
        if (text_equal(partition->qos, qos))
            return true;
    }
    return false;
}

bool budget_is_within(struct arena *arena, const struct budget *budget, const struct scope *scope)
{
    text_list accounts;

    if (!scope || (budget->user && text_equal(budget->user, scope->user)))
        return true;
    accounts = text_split(arena, budget->accounts, ',');
    VECTOR_EACH (account, accounts) {
        if (!text_in_list(text_join(arena, &scope->accounts, ","), *account))
            return false;
    }
    return accounts.count > 0;
}

/* The scheduler tells a member how their account stands, unless it keeps usage private. */
static bool is_told_to_viewer(const struct budgets *budgets, const struct budget *budget)
{
    const struct policy *policy = budget->quota ? &budgets->snapshot->policy : NULL;

    if (!policy || budget->user || policy->privacy_is_unknown ||
        text_in_list(policy->private_data, "usage"))
        return false;
    VECTOR_EACH (association, policy->associations) {
        if (text_equal(association->user, budgets->request->scope->user) &&
            text_in_list(budget->accounts, association->account))
            return true;
    }
    return false;
}

int budgets_find(struct budgets *budgets, const char *accounts, struct error *err)
{
    struct arena *arena = budgets->request->arena;
    struct map children = {0};
    const char *family;
    size_t kept = 0;

    budgets->list.count = 0;
    if (budgets->snapshot)
        add_schedulers(budgets);
    if (add_configured(budgets, err) < 0)
        return -1;
    if (budgets->list.count && read_tree(budgets, &children, err) < 0)
        return -1;
    family = with_subaccounts(arena, &children, accounts);
    VECTOR_EACH (budget, budgets->list) {
        if (budget->account)
            budget->accounts = budget->user ? budget->account
                                            : with_subaccounts(arena, &children, budget->account);
        if ((budget_is_within(arena, budget, budgets->request->scope) ||
             is_told_to_viewer(budgets, budget)) &&
            (!accounts || (budget->qos ? may_use_qos(budgets->snapshot, family, budget->qos)
                                       : text_lists_meet(budget->accounts, family))))
            budgets->list.items[kept++] = *budget;
    }
    budgets->list.count = kept;
    return 0;
}

const char *budget_holder(struct arena *arena, const struct budget *budget)
{
    if (budget->qos)
        return arena_printf(arena, "QoS %s", budget->qos);
    return budget->user ? arena_printf(arena, "%s in %s", budget->user, budget->account)
                        : budget->account;
}
