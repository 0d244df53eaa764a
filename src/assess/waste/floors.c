#include "assess/waste/floors.h"

#include "base/text.h"

#include <math.h>

/* A person's runs that one rule flags. */
struct totals {
    double runs, gpu_s, cpu_s, wasted_gpu_hours, wasted_cpu_hours, wasted_gib_hours, unused_gpu_gib;
};

static void add_up(const struct judged_person *person, struct totals *by_rule, size_t rules)
{
    for (size_t i = 0; i < rules; i++)
        by_rule[i] = (struct totals){0, NAN, NAN, NAN, NAN, NAN, NAN};
    PERSON_RUNS_EACH (run, person) {
        RUN_HITS_EACH (hit, run) {
            struct totals *totals = &by_rule[hit->rule];

            totals->runs++;
            real_add(&totals->gpu_s, (double)run->gpus * run->elapsed_s);
            real_add(&totals->cpu_s, (double)run->cpus * run->elapsed_s);
            real_add(&totals->wasted_gpu_hours, hit->wasted_gpu_hours);
            real_add(&totals->wasted_cpu_hours, hit->wasted_cpu_hours);
            real_add(&totals->wasted_gib_hours, hit->wasted_gib_hours);
            real_add(&totals->unused_gpu_gib, run->unused_gpu_mem_gib);
        }
    }
}

/* Any one of a rule's floors of hours will do. */
static bool reaches_hours(const struct rule *rule, const struct totals *totals)
{
    const struct {
        const char *floor;
        double hours;
    } sums[] = {
        {"min_gpu_hours", totals->gpu_s / HOUR_S},
        {"min_cpu_hours", totals->cpu_s / HOUR_S},
        {"min_wasted_gpu_hours", totals->wasted_gpu_hours},
        {"min_wasted_cpu_hours", totals->wasted_cpu_hours},
        {"min_wasted_gib_hours", totals->wasted_gib_hours},
    };
    bool has_floor = false;

    for (size_t i = 0; i < ARRAY_LEN(sums); i++) {
        double floor = rule_threshold(rule, sums[i].floor);

        if (sums[i].hours >= floor)
            return true;
        has_floor |= !isnan(floor);
    }
    return !has_floor;
}

/* A floor that the rule does not have is NAN, which nothing falls short of. */
static bool falls_short(const struct rule *rule, const struct totals *totals)
{
    return totals->runs < rule_threshold(rule, "min_jobs") ||
           totals->runs < rule_threshold(rule, "min_wasted_jobs") ||
           totals->runs <= rule_threshold(rule, "jobs_above") ||
           totals->gpu_s <= HOUR_S * rule_threshold(rule, "gpu_hours_above") ||
           totals->unused_gpu_gib < rule_threshold(rule, "min_wasted_gb") ||
           !reaches_hours(rule, totals);
}

static uint64_t flagging_rules(const struct waste *waste, const struct judged_person *person)
{
    const struct waste_policy *policy = waste->policy;
    struct totals by_rule[MOST_RULES];
    uint64_t flagging = 0;

    add_up(person, by_rule, policy->rules.count);
    for (int i = 0; i < (int)policy->rules.count; i++) {
        const struct rule *rule = &policy->rules.items[i];

        if (by_rule[i].runs > 0 && !waste_needs_lacking(waste, rule) &&
            !(rule->gpu_use_clears && person->used_a_gpu) && !falls_short(rule, &by_rule[i]))
            flagging |= rule_bit(i);
    }
    return flagging;
}

/* A row of a rule's query in spares/: the runs with that request are spared, or all without one. */
struct spared {
    const char *user;
    double request;
};

static const struct field spared_fields[] = {FIELD(spared, user, TEXT),
                                             FIELD(spared, request, REAL)};
static const struct record_type spared_type = RECORD_TYPE(spared);

typedef VECTOR(double) request_list;

struct sparing {
    struct arena *arena;
    struct map requests; /* a request_list for each user whom the rule flags */
};

static int keep_spared(void *context, const void *record, struct error *err)
{
    struct sparing *sparing = context;
    const struct spared *spared = record;
    request_list *requests = map_get(&sparing->requests, spared->user);

    (void)err;
    if (requests)
        *VECTOR_PUSH(sparing->arena, *requests) = spared->request;
    return 0;
}

static int read_spared(struct waste *waste, const struct rule *rule, struct sparing *sparing,
                       struct error *err)
{
    struct arena *arena = sparing->arena;
    VECTOR(struct binding) bindings = {0};
    text_list users = {0};

    VECTOR_EACH (person, waste->judged_people) {
        if ((*person)->flagging_rules & rule_bit((int)(rule - waste->policy->rules.items))) {
            *VECTOR_PUSH(arena, users) = (*person)->user;
            *map_place(arena, &sparing->requests, (*person)->user) = ARENA_NEW(arena, request_list);
        }
    }
    if (!users.count)
        return 0;
    for (const struct threshold *threshold = rule->thresholds; threshold->name; threshold++)
        *VECTOR_PUSH(arena, bindings) =
            (struct binding)BIND_REAL(threshold->name, threshold->value);
    *VECTOR_PUSH(arena, bindings) = (struct binding)BIND_LIST("users", &users);
    *VECTOR_PUSH(arena, bindings) =
        (struct binding)BIND_TIME("cleared_until", waste->cleared_until);
    *VECTOR_PUSH(arena, bindings) = (struct binding){0};
    if (history_unload(waste->history, rule->spares_sql_path, bindings.items, &spared_type,
                       keep_spared, sparing, err) < 0)
        return error_prefix(err, "rule '%s'", rule->name);
    return 0;
}

static void spare_runs(struct judged_person *person, const request_list *requests,
                       enum job_setting setting, uint64_t rule)
{
    PERSON_RUNS_EACH (run, person) {
        double asked = setting == SETTING_TIME ? run->time_limit_s : run->mem_gib;

        if (!(flagged_rules(run) & rule))
            continue;
        VECTOR_EACH (request, *requests) {
            if (isnan(*request) || *request == asked)
                flagged_spare(run, rule);
        }
    }
}

struct floors {
    const struct waste *waste;
    struct sparing by_rule[MOST_RULES];
};

static void find_flagging(void *context, struct arena *arena, size_t place)
{
    const struct waste *waste = ((const struct floors *)context)->waste;
    struct judged_person *person = waste->judged_people.items[place];

    (void)arena;
    person->flagging_rules = flagging_rules(waste, person);
}

static void keep_findings(void *context, struct arena *arena, size_t place)
{
    const struct floors *floors = context;
    const struct waste_policy *policy = floors->waste->policy;
    struct judged_person *person = floors->waste->judged_people.items[place];
    bool is_spared = false;
    size_t kept = 0;

    for (int i = 0; i < (int)policy->rules.count; i++) {
        const request_list *requests = map_get(&floors->by_rule[i].requests, person->user);

        if (requests && requests->count) {
            spare_runs(person, requests, policy->rules.items[i].setting, rule_bit(i));
            is_spared = true;
        }
    }
    if (is_spared) /* what is left may be too little */
        find_flagging(context, arena, place);
    PERSON_RUNS_EACH (run, person) {
        flagged_spare(run, ~person->flagging_rules);
        if (run->hit_count)
            person->runs.items[kept++] = run;
    }
    person->runs.count = kept;
}

int waste_apply_floors(struct arena *arena, struct waste *waste, struct error *err)
{
    struct floors floors = {waste};

    waste_each_person(arena, waste, find_flagging, &floors);
    VECTOR_EACH (rule, waste->policy->rules) {
        struct sparing *sparing = &floors.by_rule[rule - waste->policy->rules.items];

        sparing->arena = arena;
        if (rule->spares_sql_path && read_spared(waste, rule, sparing, err) < 0)
            return -1;
    }
    waste_each_person(arena, waste, keep_findings, &floors);
    return 0;
}
