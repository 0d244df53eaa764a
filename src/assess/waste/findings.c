#include "assess/waste/findings.h"

#include "assess/waste/floors.h"
#include "assess/waste/harm.h"
#include "assess/waste/judge.h"
#include "assess/waste/site_rule.h"
#include "assess/waste/tables.h"
#include "base/text.h"
#include "query/people.h"
#include "query/prices.h"

#include <sys/param.h>
#include <unistd.h>

static const struct {
    enum need need;
    const char *phrase;
} needs[] = {
    {NEED_GPU_USE, "measurements of GPU use"},
    {NEED_GPU_MEMORY, "GPU memory use"},
    {NEED_GPU_SIZE, "the GPUs' memory sizes"},
    {NEED_GPU_UTILIZATION, "mean GPU utilization"},
    {NEED_EACH_GPU, "the utilization of each GPU"},
    {NEED_EACH_NODE, "the CPU time on each node"},
    {NEED_CPU_TIME, "CPU time"},
    {NEED_MEMORY, "memory use"},
    {NEED_TIME_LIMIT, "time limits"},
    {NEED_JOB_KIND, "a record of which jobs are interactive"},
    {NEED_ANY_USE, "measurements of CPU or GPU use"},
    {NEED_ALLOCATION, "counts of nodes and GPUs"},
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

void waste_each_person(struct arena *arena, const struct waste *waste, parallel_work *work,
                       void *context)
{
    parallel_each(arena, database_threads(waste->history->config), waste->judged_people.count, work,
                  context);
}

unsigned waste_needs_lacking(const struct waste *waste, const struct rule *rule)
{
    return rule->needs & waste->coverage.needs_possible & ~waste->coverage.needs_met;
}

const char *waste_lacks(struct arena *arena, const struct waste *waste, const struct rule *rule)
{
    text_list phrases = {0};

    for (size_t i = 0; i < ARRAY_LEN(needs); i++) {
        if (waste_needs_lacking(waste, rule) & needs[i].need)
            *VECTOR_PUSH(arena, phrases) = needs[i].phrase;
    }
    return phrases.count ? text_join(arena, &phrases, " and ") : NULL;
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
static int select_all(struct history *history, struct error *err)
{
    history->scope = NULL;
    history->filter = (struct filter){0};
    return history_select(history, err);
}

static int select_again(struct history *history, const struct history *asked, struct error *err)
{
    history->scope = asked->scope;
    history->filter = asked->filter;
    history->window = asked->window;
    return history_select(history, err);
}

static int prepare_rules(struct arena *arena, struct waste *waste, struct map *site_jobs,
                         struct error *err)
{
    if (find_exempt_users(arena, waste, err) < 0 ||
        hardware_read(arena, waste->history, &waste->hardware, err) < 0)
        return -1;
    VECTOR_EACH (rule, waste->policy->rules) {
        if (rule->site_sql && site_rule_run(arena, waste->history, rule->site_sql,
                                            &site_jobs[rule - waste->policy->rules.items], err) < 0)
            return error_prefix(err, "rule '%s'", rule->name);
    }
    return 0;
}

int waste_find(struct arena *arena, struct waste *waste, struct error *err)
{
    struct history *history = waste->history, asked = *history;
    struct map site_jobs[MOST_RULES] = {0};

    if ((!history->prices && prices_define(history, err) < 0) || select_all(history, err) < 0 ||
        prepare_rules(arena, waste, site_jobs, err) < 0 || select_again(history, &asked, err) < 0 ||
        waste_judge(arena, waste, site_jobs, err) < 0 || select_all(history, err) < 0 ||
        waste_apply_floors(arena, waste, err) < 0 ||
        (!waste->skips_harm && harm_estimate(arena, waste, err) < 0) ||
        select_again(history, &asked, err) < 0)
        return -1;
    return waste->skips_tables ? 0 : waste_tabulate(arena, waste, err);
}

struct hit waste_of_person(const struct judged_person *person)
{
    struct hit sum = {0};

    PERSON_RUNS_EACH (run, person) {
        struct hit worst = flagged_worst(run);

        real_add(&sum.wasted_gpu_hours, worst.wasted_gpu_hours);
        real_add(&sum.wasted_cpu_hours, worst.wasted_cpu_hours);
    }
    return sum;
}

struct run_row {
    const char *user;
    int64_t job, start_time;
    double wasted_gpu_hours, contended_gpu_hours, wasted_cpu_hours;
};

static const struct field run_row_fields[] = {FIELD(run_row, user, TEXT),
                                              FIELD(run_row, job, INTEGER),
                                              FIELD(run_row, start_time, TIME),
                                              FIELD(run_row, wasted_gpu_hours, REAL),
                                              FIELD(run_row, contended_gpu_hours, REAL),
                                              FIELD(run_row, wasted_cpu_hours, REAL)};
static const struct record_type run_row_type = RECORD_TYPE(run_row);

int waste_load_runs(const struct waste *waste, struct error *err)
{
    struct arena *arena = arena_create();
    VECTOR(struct run_row *) rows = {0};
    int rc;

    VECTOR_EACH (person, waste->judged_people) {
        PERSON_RUNS_EACH (run, *person) {
            struct run_row *row = *VECTOR_PUSH(arena, rows) = ARENA_NEW(arena, struct run_row);
            struct hit worst = flagged_worst(run);

            *row = (struct run_row){(*person)->user,
                                    run->job,
                                    run->start_time,
                                    worst.wasted_gpu_hours,
                                    flagged_contended_hours(run, worst.wasted_gpu_hours),
                                    worst.wasted_cpu_hours};
        }
    }
    rc = table_load(waste->history->database, "flagged_runs", &run_row_type, rows.items, rows.count,
                    err);
    arena_destroy(arena);
    return rc;
}
