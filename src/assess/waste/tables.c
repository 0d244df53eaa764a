#include "assess/waste/tables.h"

#include "assess/waste/sums.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define ACCOUNTS_HELP "the jobs' accounts, as a comma list"
#define BY_HARM "-contended_gpu_hours,-wasted_gpu_hours,-wasted_cpu_hours"
#define CONTENDED_HELP "estimate: wasted GPU hours while others waited for that kind of GPU"

/* clang-format off */
#define SUM_COLUMNS                                                                           \
    {"jobs", COLUMN_COUNT, COLUMN_MINOR, "flagged jobs"},                                     \
    {"gpu_hours", COLUMN_NUMBER, COLUMN_MINOR, "GPU hours held by the flagged jobs"},         \
    {"wasted_gpu_hours", COLUMN_NUMBER, 0, "the part of them that went unused"},              \
    {"contended_gpu_hours", COLUMN_NUMBER, 0, CONTENDED_HELP},                                \
    {"people_waiting", COLUMN_COUNT, 0, "estimate: how many other people waited then"},       \
    {"wasted_cpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR, "unused core hours"}, \
    {"cpu_hours", COLUMN_NUMBER, COLUMN_DETAIL, "CPU hours held by the flagged jobs"},        \
    {"batch_jobs", COLUMN_COUNT, COLUMN_DETAIL, "those known to be batch jobs"},              \
    {"interactive_jobs", COLUMN_COUNT, COLUMN_DETAIL, "those known to be interactive"},       \
    {"last_start", COLUMN_TIME, COLUMN_DETAIL, "when the latest of them started"}
/* clang-format on */

static const struct column finding_columns[] = {
    {"user", COLUMN_TEXT, 0, "whose jobs they are"},
    {"account", COLUMN_TEXT, COLUMN_MINOR, ACCOUNTS_HELP},
    {"rule", COLUMN_TEXT, 0, "the rule that flags them"},
    SUM_COLUMNS,
    {"wasted_gib_hours", COLUMN_NUMBER, COLUMN_DETAIL, "unused memory, in GiB times hours"},
    {"evidence", COLUMN_TEXT, COLUMN_PROSE, "what the jobs did, as a mean over their hours"},
    {"option", COLUMN_TEXT, COLUMN_MINOR, "a request that would have done for each of them"},
    WASTED_COST_COLUMN,
};

static const struct column people_columns[] = {
    {"user", COLUMN_TEXT, 0, "whose jobs they are"},
    {"account", COLUMN_TEXT, COLUMN_MINOR, ACCOUNTS_HELP},
    SUM_COLUMNS,
    WASTED_COST_COLUMN,
};

static const struct column account_columns[] = {
    {"user", COLUMN_TEXT, 0, "whose jobs they are"},
    {"account", COLUMN_TEXT, 0, "the jobs' account"},
    SUM_COLUMNS,
    {"rules", COLUMN_COUNT, 0, "a bit for each rule that flags them"},
};

static const struct column job_columns[] = {
    {"id", COLUMN_TEXT, 0, "the job"},
    {"user", COLUMN_TEXT, 0, "whose it is"},
    {"account", COLUMN_TEXT, COLUMN_DETAIL, "its account"},
    {"rule", COLUMN_TEXT, COLUMN_MINOR, "the rule that flags it"},
    {"name", COLUMN_TEXT, COLUMN_DETAIL | COLUMN_LOOSE, "the job's name"},
    {"kind", COLUMN_TEXT, COLUMN_DETAIL, "batch or interactive"},
    {"state", COLUMN_TEXT, COLUMN_DETAIL, "how it ended"},
    {"start_time", COLUMN_TIME, COLUMN_MINOR, "when it started"},
    {"elapsed_s", COLUMN_SECONDS, COLUMN_MINOR, "how long it ran"},
    {"gpus", COLUMN_COUNT, COLUMN_DETAIL, "GPUs held"},
    {"gpu_type", COLUMN_TEXT, COLUMN_DETAIL, "their type"},
    {"gpu_hours", COLUMN_NUMBER, COLUMN_DETAIL, "GPU hours held"},
    {"wasted_gpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL, "the part of them that went unused"},
    {"contended_gpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR, CONTENDED_HELP},
    {"wasted_cpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR, "unused core hours"},
    {"evidence", COLUMN_TEXT, 0, "what the job did"},
    {"option", COLUMN_TEXT, 0, "a request that would have done"},
};

/* Small figures keep a decimal, so that 0.4% is not shown as nothing. */
static const char *evidence_text(struct arena *arena, const struct rule *rule, double measure,
                                 bool of_one_job)
{
    static const char *const singulars[] = {"{} GPU", "{} core", "{} hour"};
    double tenths = round(10 * measure) / 10;
    const char *text = rule->evidence;

    for (size_t i = 0; tenths == 1 && i < ARRAY_LEN(singulars); i++)
        text = text_replace(arena, text, arena_printf(arena, "%ss", singulars[i]), singulars[i]);
    text = text_replace(arena, text, "{}",
                        real_format(arena, measure, tenths < 100 && tenths != round(tenths)));
    return of_one_job && !rule->site_sql ? text_replace(arena, text, "their", "its") : text;
}

/* The smallest type of GPU that would do, if that is smaller than what was held. */
static const char *smaller_gpu(const struct waste *waste, const struct demand *demand)
{
    const struct node_kind *kind =
        hardware_smallest_gpu(&waste->hardware, demand->cluster, demand->needs.gpu_gib);

    return kind->gpu_gib < 0.9 * demand->gpu_gib ? kind->gpu_type : NULL;
}

/* A job that never used a GPU is told to drop it by every rule, and never to take a smaller one. */
static const char *option_text(struct arena *arena, const struct waste *waste,
                               const struct demand *demand, enum job_setting setting)
{
    const char *type = smaller_gpu(waste, demand);
    int64_t amount = UNKNOWN;

    if (setting == SETTING_GPUS || setting == SETTING_GPU_TYPE) {
        amount = integer_of(demand->needs.gpus);
        if (amount == 0 || !type || setting == SETTING_GPUS)
            setting = amount < integer_of(demand->gpus) ? SETTING_GPUS : SETTING_NONE;
        else
            amount = integer_of(demand->usual_gpus);
    } else if (setting == SETTING_CORES) {
        amount = integer_of(demand->needs.cores);
    } else if (setting == SETTING_MEMORY) {
        amount = known_product(integer_of(demand->needs.mem_gib), GIB);
    } else if (setting == SETTING_NODES) {
        amount = integer_of(demand->needed_nodes);
    } else if (setting == SETTING_TIME) {
        amount = integer_of(demand->needs.time_s);
    }
    return job_option_text(arena, demand->scheduler, setting, amount, type);
}

/* The cells of SUM_COLUMNS. */
static void put_sums(struct table *table, const struct waste_sums *sums, int64_t people_waiting)
{
    table_put_integer(table, sums->jobs);
    table_put_real(table, sums->gpu_hours);
    table_put_real(table, sums->wasted_gpu_hours);
    table_put_real(table, sums->contended_gpu_hours);
    table_put_integer(table, isnan(sums->contended_gpu_hours) ? UNKNOWN : people_waiting);
    table_put_real(table, sums->wasted_cpu_hours);
    table_put_real(table, sums->cpu_hours);
    table_put_integer(table, sums->batch_jobs);
    table_put_integer(table, sums->interactive_jobs);
    table_put_integer(table, sums->last_start);
}

static void put_finding(const struct waste *waste, const struct judged_person *person, int place,
                        const struct finding *finding)
{
    const struct rule *rule = &waste->policy->rules.items[place];
    struct table *table = waste->findings;

    table_put_text(table, person->user);
    table_put_text(table, finding->sums.account);
    table_put_text(table, rule->name);
    put_sums(table, &finding->sums,
             person->people_waiting_by_rule ? person->people_waiting_by_rule[place] : 0);
    table_put_real(table, finding->sums.wasted_gib_hours);
    table_put_text(table,
                   evidence_text(table->arena, rule, finding->measure, finding->sums.jobs == 1));
    table_put_text(table, option_text(table->arena, waste, &finding->demand, rule->setting));
    table_put_real(table, finding->sums.wasted_cost);
}

struct adding_up {
    const struct waste *waste;
    struct person_sums *sums; /* for each judged person */
};

static void add_up(void *context, struct arena *arena, size_t place)
{
    const struct adding_up *all = context;

    all->sums[place] = person_add_up(arena, all->waste->judged_people.items[place]);
}

int waste_tabulate(struct arena *arena, struct waste *waste, struct error *err)
{
    struct adding_up all = {waste,
                            ARENA_ARRAY(arena, struct person_sums, waste->judged_people.count)};

    waste->findings = table_create(arena, "findings", finding_columns, ARRAY_LEN(finding_columns));
    waste->people = table_create(arena, "people", people_columns, ARRAY_LEN(people_columns));
    waste_each_person(arena, waste, add_up, &all);
    for (size_t i = 0; i < waste->judged_people.count; i++) {
        const struct judged_person *person = waste->judged_people.items[i];

        if (!person->runs.count)
            continue;
        for (int rule = 0; rule < MOST_RULES; rule++) {
            if (all.sums[i].by_rule[rule])
                put_finding(waste, person, rule, all.sums[i].by_rule[rule]);
        }
        table_put_text(waste->people, person->user);
        table_put_text(waste->people, all.sums[i].all.account);
        put_sums(waste->people, &all.sums[i].all, person->people_waiting);
        table_put_real(waste->people, all.sums[i].all.wasted_cost);
        waste->unpriced_gpu_hours += all.sums[i].all.unpriced_gpu_hours;
    }
    if (table_sort(waste->findings, BY_HARM ",-wasted_gib_hours", err) < 0)
        return -1;
    return table_sort(waste->people, BY_HARM, err);
}

int waste_accounts(struct arena *arena, const struct waste *waste, struct table **accounts,
                   struct error *err)
{
    struct table *table =
        table_create(arena, "accounts", account_columns, ARRAY_LEN(account_columns));

    VECTOR_EACH (person, waste->judged_people) {
        struct person_sums sums = person_add_up(arena, *person);

        VECTOR_EACH (part, sums.by_account) {
            if (!part->account)
                continue;
            table_put_text(table, (*person)->user);
            table_put_text(table, part->account);
            put_sums(table, part, UNKNOWN);
            table_put_integer(table, (int64_t)part->rules);
        }
    }
    *accounts = table;
    return table_sort(table, "account," BY_HARM, err);
}

static void put_job(struct table *table, const struct waste *waste, const char *user,
                    const struct flagged_run *run, const struct hit *hit)
{
    static const char *const kinds[] = {[TRUTH_NO] = "batch", [TRUTH_YES] = "interactive"};
    const struct rule *rule = &waste->policy->rules.items[hit->rule];
    struct demand demand = demand_of(run, hit);

    table_put_text(table, run->id);
    table_put_text(table, user);
    table_put_text(table, run->account);
    table_put_text(table, rule->name);
    table_put_text(table, run->name);
    table_put_text(table, kinds[run->interactive]);
    table_put_text(table, run->state);
    table_put_integer(table, run->start_time);
    table_put_integer(table, run->elapsed_s);
    table_put_integer(table, integer_of(run->gpus));
    table_put_text(table, run->gpu_type);
    table_put_real(table, (double)run->gpus * run->elapsed_s / HOUR_S);
    table_put_real(table, hit->wasted_gpu_hours);
    table_put_real(table, flagged_contended_hours(run, hit->wasted_gpu_hours));
    table_put_real(table, hit->wasted_cpu_hours);
    table_put_text(table, evidence_text(table->arena, rule, hit->measure, true));
    table_put_text(table, option_text(table->arena, waste, &demand, rule->setting));
}

static int latest_first(const void *left, const void *right)
{
    const struct flagged_run *a = *(struct flagged_run *const *)left;
    const struct flagged_run *b = *(struct flagged_run *const *)right;
    int order = integer_compare(b->start_time, a->start_time);

    return order ? order : strcmp(b->id ? b->id : "", a->id ? a->id : "");
}

struct table *waste_jobs(struct arena *arena, const struct waste *waste, int64_t latest)
{
    struct table *jobs = table_create(arena, "jobs", job_columns, ARRAY_LEN(job_columns));

    VECTOR_EACH (person, waste->judged_people) {
        int64_t listed[MOST_RULES] = {0};

        VECTOR_SORT((*person)->runs, latest_first);
        PERSON_RUNS_EACH (run, *person) {
            RUN_HITS_EACH (hit, run) {
                if (listed[hit->rule]++ < known_or(latest, INT64_MAX))
                    put_job(jobs, waste, (*person)->user, run, hit);
            }
        }
    }
    return jobs;
}
