/* Who holds what they do not use, and whom that hurts. */
#include "commands/waste/waste.h"

#include "assess/waste/tables.h"
#include "base/map.h"
#include "base/text.h"
#include "commands/waste/idle_now.h"
#include "document/on_screen.h"
#include "query/prices.h"

#include <math.h>

enum { SHOWN_FINDINGS = 40, PEOPLE_ON_SCREEN = 8, MOST_JOBS_UNASKED = 20000 };

static const struct column rule_columns[] = {
    {"rule", COLUMN_TEXT, 0, "its name, for --rule"},
    {"enabled", COLUMN_BOOLEAN, COLUMN_DETAIL, "whether it applies without --rule"},
    {"description", COLUMN_TEXT, COLUMN_PROSE, "when it flags a job"},
    {"thresholds", COLUMN_TEXT, COLUMN_PROSE, "their names and values, for --threshold"},
    {"exempt", COLUMN_TEXT, COLUMN_PROSE | COLUMN_OPTIONAL, "whom it does not judge"},
};

static const struct column threshold_columns[] = {
    {"rule", COLUMN_TEXT, 0, "the rule"},
    {"threshold", COLUMN_TEXT, 0, "its name, for --threshold RULE.NAME=N"},
    {"value", COLUMN_NUMBER, COLUMN_PRECISE, "its value"},
};

static const struct column outcome_columns[] = {
    {"rule", COLUMN_TEXT, 0, "the rule"},
    {"people", COLUMN_COUNT, 0, "people that it flags; unknown if it cannot run"},
    {"lacks", COLUMN_TEXT, COLUMN_PROSE, "the data without which it cannot run"},
};

static const struct column total_columns[] = {
    {"people", COLUMN_COUNT, 0, "people with a finding"},
    {"jobs", COLUMN_COUNT, 0, "flagged jobs, each counted once"},
    {"wasted_gpu_hours", COLUMN_NUMBER, 0, "their unused GPU hours"},
    {"contended_gpu_hours", COLUMN_NUMBER, 0, "estimate: the part while others waited"},
    {"wasted_cpu_hours", COLUMN_NUMBER, 0, "their unused core hours"},
    {"judged_jobs", COLUMN_COUNT, 0, "runs that ended and were long enough to judge"},
    {"measured_gpu_pct", COLUMN_PERCENT, 0, "share of their GPU hours that was measured"},
    {"measured_cpu_pct", COLUMN_PERCENT, 0, "share of their CPU hours that was measured"},
    WASTED_COST_COLUMN,
};

static const char *describe_exemptions(struct arena *arena, const struct exemptions *exempt)
{
    const struct filter filter = {.user = exempt->users,
                                  .account = exempt->accounts,
                                  .qos = exempt->qos,
                                  .partition = exempt->partitions};

    return filter_describe(arena, &filter);
}

static const char *list_thresholds(struct table *table, const struct rule *rule)
{
    text_list settings = {0};

    for (const struct threshold *threshold = rule->thresholds; threshold->name; threshold++) {
        table_put_text(table, rule->name);
        table_put_text(table, threshold->name);
        table_put_real(table, threshold->value);
        if (!isnan(threshold->value))
            *VECTOR_PUSH(table->arena, settings) =
                arena_printf(table->arena, "%s=%g", threshold->name, threshold->value);
    }
    return text_join(table->arena, &settings, " ");
}

int waste_list_rules(struct request *request, struct document *doc, struct error *err)
{
    struct table *rules = DOCUMENT_TABLE(doc, "rules", rule_columns);
    struct table *thresholds = DOCUMENT_TABLE(doc, "thresholds", threshold_columns);
    struct arena *arena = request->arena;
    struct waste_policy policy;

    if (request_waste_policy(request, true, &policy, err) < 0)
        return -1;
    doc->title = "Rules of waste";
    rules->as_cards = thresholds->detail = true;
    VECTOR_EACH (rule, policy.rules) {
        table_put_text(rules, rule->name);
        table_put_integer(rules, !rule->disabled);
        table_put_text(rules, arena_printf(arena, "%s%s", rule->disabled ? "(Turned off.) " : "",
                                           rule_explain(arena, rule)));
        table_put_text(rules, list_thresholds(thresholds, rule));
        table_put_text(rules, describe_exemptions(arena, &rule->exempt));
    }
    document_text(doc,
                  "Only jobs that ended after more than %s are judged, and of those only jobs of "
                  "min_minutes or more. A person is listed from min_jobs on, and from any one of a "
                  "rule's minimum hours. To change a threshold: --threshold RULE.NAME=N.",
                  duration_format(arena, policy.min_elapsed_s));
    return 0;
}

void waste_note_lacks(struct document *doc, const struct waste *waste)
{
    struct map noted = {0};

    VECTOR_EACH (rule, waste->policy->rules) {
        const char *lacks = waste_lacks(doc->arena, waste, rule);
        text_list names = {0};

        if (!lacks || !map_add(doc->arena, &noted, lacks))
            continue;
        VECTOR_EACH (other, waste->policy->rules) {
            if (text_equal(waste_lacks(doc->arena, waste, other), lacks))
                *VECTOR_PUSH(doc->arena, names) = other->name;
        }
        document_note(doc, "Cannot run %s: these jobs lack %s.",
                      text_join(doc->arena, &names, ", "), lacks);
    }
}

int waste_open(struct request *request, struct document *doc, struct waste *waste,
               struct error *err)
{
    struct waste_policy *policy = ARENA_NEW(request->arena, struct waste_policy);

    if (args_given(&request->args, "idle-after"))
        return error_usage(err, "--idle-after goes with --now");
    *waste = (struct waste){
        .policy = policy, .now = request->now, .known_until = UNKNOWN, .cleared_until = UNKNOWN};
    if (request_waste_policy(request, false, policy, err) < 0 ||
        report_open_by_start(request, doc, WASTE_DEFAULT_DAYS, &waste->history, err) < 0 ||
        waste_find(request->arena, waste, err) < 0)
        return -1;
    waste_note_lacks(doc, waste);
    if (!waste->known_harm && table_rows(waste->findings))
        document_note(doc, "Harm is unknown: the history does not show when other people waited.");
    return 0;
}

void waste_add_jobs(struct request *request, struct document *doc, const struct waste *waste)
{
    struct table *jobs;

    if (!text_equal(args_text(&request->args, "table"), "jobs") &&
        table_sum(waste->findings, "jobs") > MOST_JOBS_UNASKED) {
        document_fact(doc, "Jobs", "too many to include; --table jobs gives them");
        return;
    }
    jobs = waste_jobs(request->arena, waste, UNKNOWN);
    jobs->detail = true;
    jobs->when_empty = "No job is flagged.";
    document_add_table(doc, jobs);
}

static void add_outcomes(struct document *doc, const struct waste *waste)
{
    struct table *outcomes = DOCUMENT_TABLE(doc, "rules", outcome_columns);

    outcomes->detail = true;
    VECTOR_EACH (rule, waste->policy->rules) {
        const char *lacks = waste_lacks(doc->arena, waste, rule);
        int64_t people = 0;

        for (size_t row = 0; row < table_rows(waste->findings); row++)
            people += table_text(waste->findings, row, "rule") == rule->name;
        table_put_text(outcomes, rule->name);
        table_put_integer(outcomes, lacks ? UNKNOWN : people);
        table_put_text(outcomes, lacks);
    }
}

static const struct table *add_totals(struct document *doc, const struct waste *waste)
{
    struct table *totals = DOCUMENT_TABLE(doc, "totals", total_columns);

    totals->detail = true;
    table_put_integer(totals, (int64_t)table_rows(waste->people));
    table_put_integer(totals, llround(table_sum(waste->people, "jobs")));
    table_put_real(totals, table_sum(waste->people, "wasted_gpu_hours"));
    table_put_real(totals,
                   waste->known_harm ? table_sum(waste->people, "contended_gpu_hours") : NAN);
    table_put_real(totals, table_sum(waste->people, "wasted_cpu_hours"));
    table_put_integer(totals, waste->coverage.runs);
    table_put_real(totals, waste->coverage.measured_gpu_pct);
    table_put_real(totals, waste->coverage.measured_cpu_pct);
    table_put_real(totals,
                   waste->history->prices->any ? table_sum(waste->people, "wasted_cost") : NAN);
    return totals;
}

static void summarize(struct document *doc, const struct waste *waste, const struct table *totals)
{
    struct arena *arena = doc->arena;
    int64_t people = table_integer(totals, 0, "people");
    double wasted = table_real(totals, 0, "wasted_gpu_hours");
    double contended = table_real(totals, 0, "contended_gpu_hours");
    double cost = table_real(totals, 0, "wasted_cost");
    double gpu_pct = table_real(totals, 0, "measured_gpu_pct");
    double cpu_pct = table_real(totals, 0, "measured_cpu_pct");

    if (people)
        document_text(
            doc, "In all, counting each job once: %s of %s%s%s. '--table jobs' lists the jobs.",
            count_of(arena, table_integer(totals, 0, "jobs"), "job"),
            count_of(arena, people, "user"),
            wasted > 0 ? arena_printf(arena, " wasted %s GPU hours", real_format(arena, wasted, 1))
                       : "",
            wasted > 0 && !isnan(contended)
                ? arena_printf(arena,
                               ", an estimated %s of them while others waited for that kind of GPU "
                               "(contended)",
                               real_format(arena, contended, 1))
                : "");
    if (cost > 0)
        document_text(doc, "The unused GPU and CPU hours cost %s.",
                      price_format(arena, waste->history->prices, cost));
    if (cost > 0 && waste->unpriced_gpu_hours > 0)
        document_note(doc, "The cost leaves out %s GPU hours of a type that has no price.",
                      real_format(arena, waste->unpriced_gpu_hours, 1));
    if (!isnan(cpu_pct))
        document_text(doc, "Measured: %s%s%% of the CPU hours of %s.",
                      isnan(gpu_pct) ? ""
                                     : arena_printf(arena, "%s%% of the GPU hours and ",
                                                    real_format(arena, gpu_pct, 1)),
                      real_format(arena, cpu_pct, 1),
                      count_of(arena, table_integer(totals, 0, "judged_jobs"), "judged job"));
}

/* For someone who looks at their own findings, or at one person's. */
/* Nobody should hear of larger batches for GPUs that they never used. */
static bool is_explained(const struct waste *waste, size_t row)
{
    const struct table *findings = waste->findings;

    for (size_t other = 0; other < table_rows(findings); other++) {
        const char *explains =
            waste_policy_rule(waste->policy, table_text(findings, other, "rule"))->explains;

        if (explains && text_in_list(explains, table_text(findings, row, "rule")) &&
            table_integer(findings, other, "jobs") >= table_integer(findings, row, "jobs") &&
            text_equal(table_text(findings, other, "option"), table_text(findings, row, "option")))
            return true;
    }
    return false;
}

static void add_advice(struct document *doc, const struct waste *waste)
{
    const struct table *findings = waste->findings;

    for (size_t row = 0; row < table_rows(findings); row++) {
        const struct rule *rule =
            waste_policy_rule(waste->policy, table_text(findings, row, "rule"));
        const char *option = table_text(findings, row, "option");

        if (is_explained(waste, row))
            continue;
        document_bullet(doc, "%s: %s %s. %s%s%s", rule->name,
                        count_of(doc->arena, table_integer(findings, row, "jobs"), "job"),
                        table_text(findings, row, "evidence"), rule->advice,
                        option ? " What to try: " : "", option ? option : "");
    }
}

/* Several rules may flag the same hours, so a terminal shows people, each with their worst rule. */
static void show_people_first(const struct waste *waste)
{
    struct table *people = waste->people, *findings = waste->findings;
    struct table *shown =
        table_on_screen(people, "user,wasted_gpu_hours,contended_gpu_hours,people_waiting?,account,"
                                "wasted_cost?,wasted_cpu_hours?,jobs?");
    struct map rules_by_user = {0};

    for (size_t row = 0; row < table_rows(findings); row++) {
        void **rules = map_place(people->arena, &rules_by_user, table_text(findings, row, "user"));

        *rules = *rules ? *rules : ARENA_NEW(people->arena, text_list);
        *VECTOR_PUSH(people->arena, *(text_list *)*rules) = table_text(findings, row, "rule");
    }
    for (size_t person = 0; person < table_rows(shown); person++) {
        const text_list *rules = map_get(&rules_by_user, table_text(people, person, "user"));
        const char *worst = rules ? rules->items[0] : NULL;

        table_set_text(shown, person, "account",
                       rules && rules->count > 1
                           ? arena_printf(people->arena, "%s +%zu", worst, rules->count - 1)
                           : worst);
    }
    shown->columns[table_column(shown, "account")].name = "rules";
    shown->detail = false;
    shown->preview_rows = PEOPLE_ON_SCREEN;
    shown->more_rows = "--table people lists them all";
    shown->title = "By person; --user NAME or --table findings gives the evidence.";
    table_on_screen(findings, "user")->detail = true;
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct waste waste;

    if (args_switch(&request->args, "list-rules"))
        return waste_list_rules(request, doc, err);
    if (args_switch(&request->args, "now"))
        return idle_now_build(request, doc, err);
    doc->title = "Waste by harm";
    if (waste_open(request, doc, &waste, err) < 0)
        return -1;
    waste.findings->when_empty = waste.coverage.runs
                                     ? "No rule found waste."
                                     : "No job here ended and ran long enough to be judged.";
    waste.findings->preview_rows = SHOWN_FINDINGS;
    document_add_table(doc, waste.findings);
    document_add_table(doc, waste.people)->detail = true;
    add_outcomes(doc, &waste);
    if (table_rows(waste.people) == 1)
        add_advice(doc, &waste);
    if (table_rows(waste.people) > 1)
        show_people_first(&waste);
    summarize(doc, &waste, add_totals(doc, &waste));
    waste_add_jobs(request, doc, &waste);
    return 0;
}

const struct command waste_command = {
    .name = "waste",
    .topic = TOPIC_WASTE,
    .summary = "who holds what they do not use, and whom that hurts",
    .description =
        "Applies rules to the jobs that started in the window, the last 60 days unless you name "
        "another, and lists what they find for each person and rule. A job without the needed "
        "measurement never counts against anyone.\n"
        "Findings are ranked by an estimate of harm: the wasted GPU hours that fell while other "
        "people's eligible jobs waited for that kind of GPU.\n"
        "With --now it lists the running jobs whose GPUs have been idle for a while, and how many "
        "people wait for that type.",
    .params = (const struct param[]){NOW_PARAMS("the GPUs that running jobs hold and leave idle"),
                                     LIST_RULES_PARAM,
                                     {0}},
    .groups = PARAM_GROUPS(WASTE_PARAM_GROUPS),
    .examples =
        EXAMPLES({"waste", "all findings, the most harmful first"},
                 {"waste --now", "the GPUs that are held and idle at present"},
                 {"waste --me --table jobs", "your own jobs, and what to change"},
                 {"waste --rule low-gpu-memory --memory-threshold 20", "one rule, made stricter"},
                 {"waste --list-rules", "the rules and their thresholds"}),
    .is_view = true,
    .build = build,
};
