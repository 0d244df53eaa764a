/* Replays the history as it was and with changes, and compares the two. */
#include "assess/waste/lean.h"
#include "base/text.h"
#include "commands/waste/waste.h"
#include "commands/whatif/changes.h"

#include <math.h>
#include <sys/param.h>

enum { DEFAULT_DAYS = 90 };
/* Perturbed replays are fewer where they take long: all of them together have about this many jobs.
 * The more jobs there are, the less the replays differ. */
enum { MOST_PERTURBED = 8, JOBS_IN_ALL = 1000000 };

static int find_waste(struct request *request, struct document *doc, struct history *history,
                      struct error *err)
{
    struct waste_policy *policy = ARENA_NEW(request->arena, struct waste_policy);
    struct waste waste = {
        history, policy, request->now, UNKNOWN, UNKNOWN, .skips_harm = true, .skips_tables = true};

    if (request_waste_policy(request, false, policy, err) < 0 ||
        waste_find(request->arena, &waste, err) < 0)
        return -1;
    waste_note_lacks(doc, &waste);
    return waste_make_lean_runs(&waste, err);
}

static int read_past(struct request *request, struct document *doc, struct past *past,
                     struct error *err)
{
    bool cuts_waste = args_given(&request->args, "cut-waste");

    past->arena = request->arena;
    if (report_open(request, doc, DEFAULT_DAYS, &past->history, err) < 0 ||
        past_read_site(request, doc, past, err) < 0 ||
        (cuts_waste && find_waste(request, doc, past->history, err) < 0))
        return -1;
    return past_read_jobs(past, cuts_waste, changes_cap_types(&request->args, &past->site), err);
}

static scenario_list scenarios_of(struct study *study)
{
    struct arena *arena = study->past.arena;
    scenario_list all = {0};

    *VECTOR_PUSH(arena, all) = &study->replayed;
    if (!study->steps.count && study->changed != &study->replayed)
        *VECTOR_PUSH(arena, all) = study->changed;
    VECTOR_EACH (step, study->steps) {
        if (step->scenario != &study->replayed)
            *VECTOR_PUSH(arena, all) = step->scenario;
    }
    return all;
}

/* The history does not say how a site orders its queue. Where fair share matches the record poorly
 * and age alone does not, the latter is taken. ALL begins with the replay as it was. */
static void try_order_by_age(struct study *study, const scenario_list *all, size_t threads)
{
    scenario_list first = {.items = all->items, .count = 1};
    scenario_list others = {.items = all->items + 1, .count = all->count - 1};
    struct outcome with_fair_share = study->replayed.outcome;

    outcomes_replay(&study->past, &study->groups, &first, &replay_by_age, threads);
    if (study_is_rough(study)) {
        study->replayed.outcome = with_fair_share;
        return;
    }
    study->rules = &replay_by_age;
    outcomes_replay(&study->past, &study->groups, &others, study->rules, threads);
}

/* POLICY may be NULL. */
static void replay_all(struct study *study, const char *policy, size_t threads)
{
    scenario_list all = scenarios_of(study);

    VECTOR_EACH (scenario, all) {
        VECTOR_EACH (node, (*scenario)->site.nodes) {
            VECTOR_EACH (gpus, node->node.gpu_types)
                past_gpu_type(&study->past, gpus->type);
        }
    }
    study->groups = groups_of(&study->past);
    study->rules = text_equal(policy, "easy") ? &replay_easy : &replay_fair_share;
    outcomes_replay(&study->past, &study->groups, &all, study->rules, threads);
    study->recorded = outcome_recorded(&study->past, &study->groups, study->replayed.setup);
    if (!policy && study_is_rough(study))
        try_order_by_age(study, &all, threads);
}

/* A job that a change shuts out would take its wait along, and so make the change look good. */
static void settle_baseline(struct study *study, size_t threads)
{
    const struct scenario *changed = study->changed;
    struct arena *arena = study->past.arena;
    struct scenario *baseline;

    study->baseline = &study->replayed;
    if (changed->outcome.unplaced <= study->replayed.outcome.unplaced)
        return;
    baseline = study->baseline = ARENA_NEW(arena, struct scenario);
    *baseline = (struct scenario){study->past.site, study->past.workload};
    workload_own_jobs(arena, &baseline->workload);
    VECTOR_EACH (work, baseline->workload.jobs) {
        if (changed->setup->orders[work->order].refusal)
            work->is_counted = false;
    }
    outcomes_replay(&study->past, &study->groups, &(scenario_list){.items = &baseline, .count = 1},
                    study->rules, threads);
}

static void perturb_all(struct study *study, size_t threads)
{
    scenario_list all = scenarios_of(study);
    size_t jobs = 1;

    if (study->baseline != &study->replayed)
        *VECTOR_PUSH(study->past.arena, all) = study->baseline;
    VECTOR_EACH (scenario, all)
        jobs += (*scenario)->workload.jobs.count;
    outcomes_perturb(&study->past, &study->groups, &all, study->rules,
                     MAX(MIN(JOBS_IN_ALL / jobs, MOST_PERTURBED), 1), threads);
}

static int settle_changed(struct study *study, struct error *err)
{
    if (study->steps.count) {
        const struct step *knee = sweep_knee(study);

        study->changed = knee->scenario;
        if (knee->nodes)
            *VECTOR_PUSH(study->past.arena, study->changes) = knee->words;
    }
    VECTOR_EACH (step, study->steps) {
        if (nodes_cost(&study->past, &step->scenario->site, &step->cost, err) < 0)
            return -1;
    }
    return nodes_cost(&study->past, &study->changed->site, &study->cost, err);
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct study *study = ARENA_NEW(request->arena, struct study);
    size_t threads = database_threads(request->config);
    struct section *opening;
    struct block caption;

    doc->title = "What if";
    if (changes_check(&request->args, err) < 0 || read_past(request, doc, &study->past, err) < 0 ||
        changes_apply(&request->args, study, err) < 0)
        return -1;
    replay_all(study, args_text(&request->args, "policy"), threads);
    if (!study->replayed.outcome.all.jobs)
        return error_set(
            err,
            "none of the window's %s fits the known nodes; check the nodes' partitions, "
            "types and sizes, as in node_shapes of the configuration",
            count_of(request->arena, study->replayed.outcome.unplaced, "job"));
    if (settle_changed(study, err) < 0)
        return -1;
    settle_baseline(study, threads);
    perturb_all(study, threads);

    /* The verdict leads, so the line that states the window moves down to the table. */
    opening = doc->sections.items;
    caption = opening->blocks.items[--opening->blocks.count];
    answer_verdict(doc, study);
    document_caption(doc, caption.text);
    answer_scenarios(doc, study);
    if (study->steps.count)
        answer_sweep(doc, study);
    answer_groups(doc, study);
    answer_notes(doc, study);
    return 0;
}

const struct command whatif_command = {
    .name = "whatif",
    .aliases = "what-if",
    .topic = TOPIC_WASTE,
    .summary = "the waits with more GPUs, another cap or less waste",
    .description =
        "Replays the jobs of the window, the last 90 days unless you name another: once on the "
        "cluster as it was, and once with the changes. It sets both beside the record, says how "
        "well the replay matches that, and states the change against the replay.\n"
        "The nodes and caps are those that 'muster ingest' kept. For a history without them, give "
        "a capture with --from, or node_shapes in the configuration.",
    .params =
        (const struct param[]){
            {"policy", PARAM_CHOICE, .choices = "fair-share,easy",
             .help = "order by age and fair share, or the textbook first come with backfill; else "
                     "fair share, or age alone if only that matches the record"},
            {"cluster", PARAM_TEXT, "NAME", .help = "the cluster, if the history has several"},
            {0},
        },
    .groups =
        PARAM_GROUPS(&change_params, &window_params, &rule_params, &history_params, &live_params),
    .examples =
        EXAMPLES({"whatif --add-nodes 2:a100", "two more nodes with A100s"},
                 {"whatif --sweep 8:h100", "how many are worth buying"},
                 {"whatif --cap qos=normal,per=user,gpus=32", "a higher cap"},
                 {"whatif --cut-waste 50 --load 1.2", "half the waste, and a fifth more work"}),
    .is_view = true,
    .queue = QUEUE_IF_ANY,
    .build = build,
};
