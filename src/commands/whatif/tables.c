/* The record, the replay and the changed replay side by side: in all, and for each group. */
#include "base/text.h"
#include "commands/whatif/answer.h"
#include "request/report.h"

#include <inttypes.h>
#include <math.h>

enum { SCENARIOS = 3, SHOWN_GROUPS = 5, NAMED_ACCOUNTS = 3 };
/* A smaller change in a mean wait is no gain or loss. */
#define NOTABLE_SHARE 0.05
#define NOTABLE_S 10

/* People see the waits as durations. */
static const struct column columns[] = {
    {"group", COLUMN_TEXT, 0, "what the jobs are grouped by, as they were recorded"},
    {"scenario", COLUMN_TEXT, 0, "recorded, replayed as it was, or replayed with the changes"},
    {"jobs", COLUMN_COUNT, 0, "replayed jobs that started in the window"},
    {"mean_wait_h", COLUMN_NUMBER, COLUMN_DETAIL, "the mean of the hours from eligible to start"},
    {"median_wait_h", COLUMN_NUMBER, COLUMN_DETAIL, "half of the jobs waited less"},
    {"p90_wait_h", COLUMN_NUMBER, COLUMN_DETAIL, "nine in ten jobs waited less"},
    {"mean_wait_s", COLUMN_SECONDS, 0, "the mean wait in seconds"},
    {"median_s", COLUMN_SECONDS, 0, "the median wait in seconds"},
    {"p90_s", COLUMN_SECONDS, 0, "the 90th percentile in seconds"},
    {"gpus_held_pct", COLUMN_PERCENT, COLUMN_OPTIONAL,
     "the share of the GPUs' time that these jobs held"},
    {"cpus_held_pct", COLUMN_PERCENT, COLUMN_MINOR, "the share of all CPUs' time that they held"},
    /* Only for all jobs together. */
    {"mean_low_s", COLUMN_SECONDS, COLUMN_MINOR, "the least mean wait of the perturbed replays"},
    {"mean_high_s", COLUMN_SECONDS, COLUMN_MINOR, "the greatest"},
    {"not_replayed", COLUMN_COUNT, COLUMN_DETAIL, "further jobs, which could not be replayed"},
    {"hours_saved", COLUMN_NUMBER, COLUMN_DETAIL, "of waiting, against the replay"},
    {"cost", COLUMN_NUMBER, COLUMN_DETAIL,
     "of the nodes added less those removed, over the window"},
};
enum { GROUP_COLUMNS = 11 };

static const char *const scenario_names[SCENARIOS] = {"recorded", "replayed", "changed"};

static const struct outcome *outcome_at(const struct study *study, int scenario)
{
    return scenario == 0   ? &study->recorded
           : scenario == 1 ? &study->replayed.outcome
                           : &study->changed->outcome;
}

static void put_figures(struct table *table, const struct study *study, int scenario,
                        const struct figures *figures, double gpu_s_offered)
{
    const struct outcome *outcome = outcome_at(study, scenario);
    bool is_known = outcome->all.jobs > 0;

    table_put_text(table, scenario_names[scenario]);
    table_put_integer(table, figures->jobs);
    table_put_real(table, figures->mean_wait_s / HOUR_S);
    table_put_real(table, figures->median_wait_s / HOUR_S);
    table_put_real(table, figures->p90_wait_s / HOUR_S);
    answer_put_seconds(table, figures->mean_wait_s);
    answer_put_seconds(table, figures->median_wait_s);
    answer_put_seconds(table, figures->p90_wait_s);
    table_put_real(table, is_known ? report_percent(figures->gpu_s, gpu_s_offered) : NAN);
    table_put_real(table, is_known ? report_percent(figures->cpu_s, outcome->cpu_s_offered) : NAN);
}

void answer_put_seconds(struct table *table, double seconds)
{
    table_put_integer(table, isnan(seconds) ? UNKNOWN : llround(seconds));
}

void answer_scenarios(struct document *doc, const struct study *study)
{
    struct table *table = document_add_table(
        doc, table_create(doc->arena, "scenarios", columns + 1, ARRAY_LEN(columns) - 1));

    for (int scenario = 0; scenario < SCENARIOS; scenario++) {
        const struct outcome *outcome = outcome_at(study, scenario);
        bool is_changed = scenario == SCENARIOS - 1;
        struct range range = outcome_range(outcome);

        put_figures(table, study, scenario, &outcome->all, outcome->all_gpu_s_offered);
        answer_put_seconds(table, range.low);
        answer_put_seconds(table, range.high);
        table_put_integer(table,
                          outcome->unplaced + study->past.never_started + study->past.undescribed);
        table_put_real(table, is_changed ? study_hours_saved(study, outcome) : NAN);
        table_put_real(table, is_changed ? study->cost : NAN);
    }
}

struct ranked {
    size_t group;
    const char *name;
    double weight; /* the greater comes first */
};

typedef VECTOR(struct ranked) ranking;

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;

    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : text_compare(a->name, b->name);
}

static const char *size_name(struct arena *arena, const struct study *study, size_t group)
{
    const char *noun = group < SIZE_CLASSES ? "GPU" : "CPU";
    int64_t most = (int64_t)1 << group % SIZE_CLASSES;

    if (group >= SIZE_CLASSES && study->groups.has_gpu_jobs)
        return "no GPU";
    return most <= 2 ? count_of(arena, most, noun)
                     : arena_printf(arena, "%" PRId64 "-%" PRId64 " %ss", most / 2 + 1, most, noun);
}

/* By how much the mean wait of a group's jobs changes; 0 if one side has none. */
static double change_s(const struct study *study, enum grouping grouping, size_t group)
{
    double change = study->changed->outcome.groups[grouping][group].mean_wait_s -
                    study->baseline->outcome.groups[grouping][group].mean_wait_s;

    return isnan(change) ? 0 : change;
}

/* In seconds of waiting. A job that is shut out counts as waiting all through the window. */
static double stake_of(const struct study *study, size_t account)
{
    const struct figures *replayed = &study->replayed.outcome.groups[BY_ACCOUNT][account];
    int64_t kept = study->baseline->outcome.groups[BY_ACCOUNT][account].jobs;

    if (!study->changes.count)
        return replayed->wait_s;
    return fabs(change_s(study, BY_ACCOUNT, account)) * (double)kept +
           (double)(replayed->jobs - kept) *
               (double)(study->past.closes - study->past.workload.opens);
}

/* Sizes in order, types by name, and accounts by how much changes for them. */
static ranking rank_groups(struct arena *arena, const struct study *study, enum grouping grouping)
{
    ranking groups = {0};

    for (size_t group = 0; group < study->groups.counts[grouping]; group++) {
        const struct figures *replayed = &study->replayed.outcome.groups[grouping][group];
        struct ranked ranked = {group};

        if (!replayed->jobs && !study->changed->outcome.groups[grouping][group].jobs &&
            !(grouping == BY_GPU_TYPE && study->changed->outcome.gpu_s_offered[group] > 0))
            continue;
        if (grouping == BY_GPU_TYPE)
            ranked =
                (struct ranked){group, study->past.gpu_types.items[group], group != TYPE_NO_GPU};
        else if (grouping == BY_SIZE)
            ranked = (struct ranked){group, size_name(arena, study, group), -(double)group};
        else
            ranked =
                (struct ranked){group, study->groups.accounts.items[group], stake_of(study, group)};
        *VECTOR_PUSH(arena, groups) = ranked;
    }
    VECTOR_SORT(groups, compare_ranked);
    return groups;
}

static bool is_notable(double before_s, double after_s, int sign)
{
    return sign * (after_s - before_s) >= fmax(NOTABLE_SHARE * before_s, NOTABLE_S);
}

/* In the plain replay and in every perturbed one, as chance alone moves a few jobs' waits a lot. */
static bool always_moves(const struct study *study, size_t account, int sign)
{
    const struct outcome *before = &study->baseline->outcome, *after = &study->changed->outcome;
    bool moves = is_notable(before->groups[BY_ACCOUNT][account].mean_wait_s,
                            after->groups[BY_ACCOUNT][account].mean_wait_s, sign);

    for (size_t i = 0; moves && i < before->perturbed.count; i++)
        moves = is_notable(before->perturbed.items[i].account_waits_s[account],
                           after->perturbed.items[i].account_waits_s[account], sign);
    return moves;
}

/* What the account gains (SIGN -1) or loses (1); NULL if nothing. */
static const char *fate_words(struct arena *arena, const struct study *study, size_t account,
                              int sign)
{
    const struct figures *before = &study->baseline->outcome.groups[BY_ACCOUNT][account];
    int64_t shut_out = study->replayed.outcome.groups[BY_ACCOUNT][account].jobs - before->jobs;
    double change = change_s(study, BY_ACCOUNT, account);

    if (shut_out > 0)
        return sign > 0 ? arena_printf(arena, "%s could not run", count_of(arena, shut_out, "job"))
                        : NULL;
    if (!always_moves(study, account, sign))
        return NULL;
    if (study_is_rough(study))
        return ratio_words(arena, before->mean_wait_s + change, before->mean_wait_s);
    return arena_printf(arena, "%s %s a job", wait_words(arena, fabs(change)),
                        sign < 0 ? "less" : "more");
}

static void name_accounts(struct document *doc, const struct study *study, const ranking *accounts,
                          int sign)
{
    struct arena *arena = doc->arena;
    text_list named = {0};
    int64_t more = 0;

    VECTOR_EACH (account, *accounts) {
        const char *fate = account->name ? fate_words(arena, study, account->group, sign) : NULL;

        if (fate && named.count == NAMED_ACCOUNTS)
            more++;
        else if (fate)
            *VECTOR_PUSH(arena, named) = arena_printf(arena, "%s (%s)", account->name, fate);
    }
    document_bullet(doc, "%s: %s%s.", sign < 0 ? "Who gains" : "Who loses",
                    named.count ? text_join(arena, &named, ", ") : "no account, beyond chance",
                    more ? arena_printf(arena, " and %s", count_of(arena, more, "other account"))
                         : "");
}

void answer_winners(struct document *doc, const struct study *study)
{
    ranking accounts = rank_groups(doc->arena, study, BY_ACCOUNT);

    if (!study->changes.count || (accounts.count == 1 && !accounts.items[0].name))
        return;
    name_accounts(doc, study, &accounts, -1);
    name_accounts(doc, study, &accounts, 1);
}

void answer_groups(struct document *doc, const struct study *study)
{
    static const struct {
        const char *table, *column, *title;
    } kinds[GROUPINGS] = {
        [BY_GPU_TYPE] = {"gpu_types", "gpu_type", "By GPU type"},
        [BY_SIZE] = {"sizes", "size", "By job size"},
        [BY_ACCOUNT] = {"accounts", "account", "By account"},
    };

    for (enum grouping grouping = 0; grouping < GROUPINGS; grouping++) {
        struct table *table = document_add_table(
            doc, table_create(doc->arena, kinds[grouping].table, columns, GROUP_COLUMNS));
        ranking groups = rank_groups(doc->arena, study, grouping);

        table->columns[0].name = kinds[grouping].column;
        table->title = kinds[grouping].title;
        table->detail = groups.count < 2 || study->steps.count;
        table->preview_rows = grouping == BY_ACCOUNT ? SHOWN_GROUPS * SCENARIOS : 0;
        VECTOR_EACH (each, groups) {
            for (int scenario = 0; scenario < SCENARIOS; scenario++) {
                const struct outcome *outcome = outcome_at(study, scenario);

                table_put_text(table, each->name);
                put_figures(table, study, scenario, &outcome->groups[grouping][each->group],
                            grouping == BY_GPU_TYPE ? outcome->gpu_s_offered[each->group]
                                                    : outcome->all_gpu_s_offered);
            }
        }
    }
}
