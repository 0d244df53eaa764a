#include "assess/waste/findings.h"

#include "assess/assessment.h"
#include "assess/waste/harm.h"
#include "assess/waste/tables.h"
#include "base/asset.h"
#include "base/text.h"
#include "query/confine.h"
#include "query/people.h"

#include <sys/param.h>
#include <unistd.h>

#define BYTES_FOR_EACH_THREAD (150 * MIB)

/* ONLY_WITH counts the runs that could have the data: without any, nothing is lacking. */
static const struct {
    enum need need;
    const char *column, *only_with, *phrase;
} needs[] = {
    {NEED_GPU_USE, "gpu_use", "gpu_runs", "measurements of GPU use"},
    {NEED_GPU_MEMORY, "gpu_memory", "gpu_runs", "GPU memory use"},
    {NEED_GPU_SIZE, "gpu_size", "gpu_runs", "the GPUs' memory sizes"},
    {NEED_GPU_UTILIZATION, "gpu_utilization", "gpu_runs", "mean GPU utilization"},
    {NEED_EACH_GPU, "each_gpu", "multi_gpu_runs", "the utilization of each GPU"},
    {NEED_EACH_NODE, "each_node", "multi_node_runs", "the CPU time on each node"},
    {NEED_CPU_TIME, "cpu_time", "runs", "CPU time"},
    {NEED_MEMORY, "memory", "runs", "memory use"},
    {NEED_TIME_LIMIT, "time_limit", "runs", "time limits"},
    {NEED_JOB_KIND, "job_kind", "runs", "a record of which jobs are interactive"},
    {NEED_ANY_USE, "any_use", "runs", "measurements of CPU or GPU use"},
    {NEED_ALLOCATION, "allocation", "runs", "counts of nodes and GPUs"},
};

/* What judge.sql applies for any rule that has them. */
static const char *const common_thresholds[] = {
    "min_minutes",          "min_jobs",
    "min_gpu_hours",        "min_cpu_hours",
    "min_wasted_gpu_hours", "min_wasted_cpu_hours",
    "min_wasted_gib_hours",
};

int history_newest(struct history *history, int64_t now, int64_t *newest, struct error *err)
{
    struct table *table;
    int64_t fed_until = history->store ? MIN(history->store->fed_until, now) : UNKNOWN;

    *newest = UNKNOWN;
    for (size_t i = 0; history->store && i < history->store->tables[STORE_RUNS].count; i++)
        *newest = MAX(*newest, history->store->tables[STORE_RUNS].items[i].last_time);
    /* One record from the future must not make an old history look fresh. */
    if (!history->store || *newest > now) {
        if (history_table(history, "assess/waste/newest.sql", BINDINGS(BIND_TIME("now", now)),
                          &table, err) < 0)
            return -1;
        *newest = table_integer(table, 0, "newest");
    }
    *newest = MAX(*newest, fed_until);
    return 0;
}

const char *waste_lacks(struct arena *arena, const struct waste *waste, const struct rule *rule)
{
    text_list phrases = {0};

    for (size_t i = 0; i < ARRAY_LEN(needs); i++) {
        if ((rule->needs & needs[i].need) && !table_integer(waste->coverage, 0, needs[i].column) &&
            table_integer(waste->coverage, 0, needs[i].only_with))
            *VECTOR_PUSH(arena, phrases) = needs[i].phrase;
    }
    return phrases.count ? text_join(arena, &phrases, " and ") : NULL;
}

static int run_site_query(struct history *history, const struct rule *rule, struct error *err)
{
    struct table *table;

    if (confine_check_select(history, rule->site_sql, err) < 0) {
        err->wrong_usage = false;
        return -1;
    }
    if (confine_to_history(history, err) < 0 ||
        history_table(history, "assess/waste/site_rule.sql",
                      BINDINGS(BIND_TEXT("sql", rule->site_sql)), &table, err) < 0)
        return -1;
    if (table_integer(table, 0, "named") < 2)
        return error_set(err, "its SELECT must give the columns id and user");
    return 0;
}

static int judge(struct arena *arena, const struct waste *waste, const struct rule *rule,
                 struct error *err)
{
    const char *path =
        arena_printf(arena, "assess/waste/rules/%s.sql", rule->site_sql ? "site" : rule->name);
    const char *sql = text_replace(arena, asset_text("assess/waste/judge.sql"), "THE_RULE",
                                   arena_printf(arena, "\n%s", asset_text(path)));
    const struct binding *fixed = BINDINGS(
        BIND_INTEGER("rule", rule - waste->policy->rules.items),
        BIND_TIME("cleared_until", waste->cleared_until), BIND_TEXT("users", rule->exempt.users),
        BIND_TEXT("accounts", rule->exempt.accounts), BIND_TEXT("qos", rule->exempt.qos),
        BIND_TEXT("partitions", rule->exempt.partitions));
    VECTOR(struct binding) bindings = {0};
    struct table *inserted;

    for (; fixed->name; fixed++)
        *VECTOR_PUSH(arena, bindings) = *fixed;
    for (const struct threshold *threshold = rule->thresholds; threshold->name; threshold++)
        *VECTOR_PUSH(arena, bindings) =
            (struct binding)BIND_REAL(threshold->name, threshold->value);
    for (size_t i = 0; i < ARRAY_LEN(common_thresholds); i++)
        *VECTOR_PUSH(arena, bindings) = (struct binding)BIND_REAL(
            common_thresholds[i], rule_threshold(rule, common_thresholds[i]));
    *VECTOR_PUSH(arena, bindings) = (struct binding){0};
    if ((rule->site_sql && run_site_query(waste->history, rule, err) < 0) ||
        history_query(waste->history, arena, sql, bindings.items, &inserted, err) < 0)
        return error_prefix(err, "rule '%s'", rule->name);

    return 0;
}

/* Puts the history's own spelling in place of each exempt name or address. */
static int find_exempt_users(struct arena *arena, const struct waste *waste, struct error *err)
{
    const struct waste_policy *policy = waste->policy;
    /* Students run `waste --me` too, and need not be able to read the list. */
    const char *userlist =
        policy->userlist && access(policy->userlist, R_OK) == 0 ? policy->userlist : NULL;
    struct people people = {0};

    VECTOR_EACH (rule, policy->rules) {
        text_list users = text_split(arena, rule->exempt.users, ',');

        if (users.count && !people.arena) {
            people.arena = arena;
            if (people_read(waste->history, userlist, &people, err) < 0)
                return -1;
        }
        VECTOR_EACH (user, users) {
            const char *found;

            if (people_find(&people, *user, &found, err) == 0)
                *user = found;
            else if (policy->knows_all_users && userlist == policy->userlist)
                return error_prefix(err, "exempt.users in the configuration");
        }
        rule->exempt.users = users.count ? text_join(arena, &users, ",") : NULL;
    }
    return 0;
}

/* The request's filters and a viewer's scope pick the runs that are judged. What clears a person,
 * what the cluster has and who waited must come from all runs, or the verdict would depend on who
 * asks. Only counts of other people's runs come out. */
static int judge_among_all(struct arena *arena, struct waste *waste, struct error *err)
{
    struct history *history = waste->history;
    struct harm_question question = {!waste->skips_harm, waste->policy->min_wait_s};

    history->scope = NULL;
    history->filter = (struct filter){0};
    if (history_select(history, err) < 0 || find_exempt_users(arena, waste, err) < 0 ||
        history_fill(history, "assess/waste/hardware.sql", NULL, NULL, err) < 0)
        return -1;
    VECTOR_EACH (rule, waste->policy->rules) {
        if (!waste_lacks(arena, waste, rule) && judge(arena, waste, rule, err) < 0)
            return -1;
    }
    if (history_fill(history, "assess/waste/floors.sql", NULL, NULL, err) < 0)
        return -1;
    return harm_estimate(history, &question, &waste->known_harm, err);
}

/* The rules go through their tables front to back, which is nearly as quick from the spill folder.
 * Keeping rows in the order of their files would double the time that the tables take. */
static int prepare_engine(struct history *history, struct error *err)
{
    if (history->has_waste_settings) /* a site's rule may have locked them since */
        return 0;
    history->has_waste_settings = true;
    if (database_spill_sooner(history->database, history->config, BYTES_FOR_EACH_THREAD, err) < 0)
        return -1;
    return database_run(history->database, "SET preserve_insertion_order = false", NULL, err);
}

static int read_runs(const struct waste *waste, struct error *err)
{
    struct history *history = waste->history;
    const struct binding *bindings =
        BINDINGS(BIND_INTEGER("min_elapsed_s", waste->policy->min_elapsed_s),
                 BIND_TIME("known_until", waste->known_until));

    if (history_fill(history, "assess/waste/judged.sql", bindings, NULL, err) == 0)
        return 0;
    if (!database_may_retry(history->database, history->config, err))
        return -1;
    return history_fill(history, "assess/waste/judged.sql", bindings, NULL, err);
}

int waste_find(struct arena *arena, struct waste *waste, struct error *err)
{
    struct history *history = waste->history, asked;
    int rc;

    if (prepare_engine(history, err) < 0 || assessment_define(history, err) < 0)
        return -1;
    asked = *history;

    if (read_runs(waste, err) < 0 ||
        history_table(history, "assess/waste/coverage.sql", NULL, &waste->coverage, err) < 0)
        return -1;
    rc = judge_among_all(arena, waste, err);
    *history = asked;
    if (rc < 0 || history_select(history, err) < 0)
        return -1;
    return waste->skips_tables ? 0 : waste_tabulate(arena, waste, err);
}
