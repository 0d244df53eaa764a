#include "commands/whatif/outcome.h"

#include "base/parallel.h"

#include <math.h>
#include <sys/param.h>

enum { NOT_STARTED = -1 };

struct job_wait {
    int32_t wait_s, job;
};

/* One replay, which may have a thread of its own. */
struct trial {
    const struct past *past;
    const struct groups *groups;
    const struct setup *setup;
    const struct replay_rules *rules;
    const int16_t (*kind_types)[ROOM_GPU_TYPES]; /* the places of each kind's types of GPU */
    uint64_t seed;
    struct outcome *outcome; /* a perturbed one only gives its mean waits */
    int32_t *waits_s;        /* by job */
};

typedef VECTOR(struct trial) trial_list;

struct groups groups_of(const struct past *past)
{
    const struct catalogue *catalogue = past->workload.catalogue;
    struct groups groups = {.owner_accounts =
                                ARENA_ARRAY(past->arena, int32_t, catalogue->owners.count)};
    struct map places = {0};

    for (size_t i = 0; i < catalogue->owners.count; i++) {
        void **first = map_place(past->arena, &places, catalogue->owners.items[i].account);

        if (!*first) {
            *first = &groups.owner_accounts[i];
            groups.owner_accounts[i] = (int32_t)groups.accounts.count;
            *VECTOR_PUSH(past->arena, groups.accounts) = catalogue->owners.items[i].account;
        }
        groups.owner_accounts[i] = *(int32_t *)*first;
    }
    VECTOR_EACH (work, past->workload.jobs)
        groups.has_gpu_jobs |= work->gpu_type != TYPE_NO_GPU;
    groups.counts[BY_GPU_TYPE] = past->gpu_types.count;
    groups.counts[BY_SIZE] = 2 * (size_t)SIZE_CLASSES;
    groups.counts[BY_ACCOUNT] = groups.accounts.count;
    return groups;
}

static int32_t account_of(const struct trial *trial, const struct work *work)
{
    return trial->groups
        ->owner_accounts[trial->setup->workload->catalogue->orders.items[work->order].owner];
}

/* The figures that a job counts towards: one for each grouping, and last those of all. */
static void figures_of(const struct trial *trial, size_t job,
                       struct figures *figures[GROUPINGS + 1])
{
    const struct work *work = &trial->setup->workload->jobs.items[job];
    struct outcome *outcome = trial->outcome;
    int size = MIN(work->size_class, SIZE_CLASSES - 1);

    if (work->gpu_type == TYPE_NO_GPU)
        size = SIZE_CLASSES + (trial->groups->has_gpu_jobs ? 0 : size);
    figures[BY_GPU_TYPE] = &outcome->groups[BY_GPU_TYPE][work->gpu_type];
    figures[BY_SIZE] = &outcome->groups[BY_SIZE][size];
    figures[BY_ACCOUNT] = &outcome->groups[BY_ACCOUNT][account_of(trial, work)];
    figures[GROUPINGS] = &outcome->all;
}

static double seconds_within(const struct past *past, int64_t from, int64_t until)
{
    return (double)MAX(MIN(until, past->closes) - MAX(from, past->workload.opens), 0);
}

/* The GPUs of each type are counted by the caller, as a job may get another than it had. */
static void count_use(const struct trial *trial, size_t job, double seconds)
{
    const struct catalogue *catalogue = trial->setup->workload->catalogue;
    int32_t order = trial->setup->workload->jobs.items[job].order;
    const struct demand *demand = &catalogue->demands.items[catalogue->orders.items[order].demand];
    struct figures *figures[GROUPINGS + 1];

    figures_of(trial, job, figures);
    for (int i = 0; i <= GROUPINGS; i++) {
        figures[i]->cpu_s += (double)demand->cpus * seconds;
        figures[i]->gpu_s += i == BY_GPU_TYPE ? 0 : (double)demand->gpus * seconds;
    }
}

static void note_start(void *context, const struct replay_start *start)
{
    struct trial *trial = context;
    int32_t *wait_s = &trial->waits_s[start->job];
    struct figures *types = trial->outcome->groups[BY_GPU_TYPE];
    bool is_on_added = false;
    double seconds;

    *wait_s = (int32_t)MIN(MAX(*wait_s, 0) + start->wait_s, INT32_MAX);
    if (trial->seed)
        return;
    seconds = seconds_within(trial->past, start->time, start->time + start->length_s);
    count_use(trial, (size_t)start->job, seconds);
    for (size_t i = 0; i < start->node_count; i++) {
        const int16_t *places = trial->kind_types[trial->setup->node_kinds[start->nodes[i]]];
        const struct room *share = &start->shares[i];
        int32_t rest = share->gpus;

        is_on_added |= trial->setup->nodes.items[start->nodes[i]]->is_added;
        for (int type = 1; rest && type < ROOM_GPU_TYPES; type++) {
            types[places[type]].gpu_s += share->typed[type] * seconds;
            rest -= share->typed[type];
        }
        types[places[0]].gpu_s += rest * seconds;
    }
    trial->outcome->jobs_on_added_nodes += is_on_added;
}

/* Adds the wait at PLACE, in rising order, to a quantile that lies between two waits. */
static void add_to_quantile(double *quantile, double share, int64_t count, int64_t place,
                            double wait_s)
{
    *quantile += wait_s * fmax(1 - fabs(share * (double)(count - 1) - (double)place), 0);
}

static int compare_downwards(const void *left, const void *right)
{
    const struct job_wait *a = left, *b = right;

    return integer_compare(b->wait_s, a->wait_s);
}

static void finish_figures(struct figures *figures, size_t count)
{
    for (struct figures *each = figures; each < figures + count; each++) {
        each->mean_wait_s = each->jobs ? each->wait_s / (double)each->jobs : NAN;
        if (!each->jobs)
            each->median_wait_s = each->p90_wait_s = NAN;
    }
}

/* Most jobs do not wait, so only the others are sorted. */
static void count_waits(struct arena *scratch, const struct trial *trial)
{
    const struct workload *workload = trial->setup->workload;
    struct figures *figures[GROUPINGS + 1];
    VECTOR(struct job_wait) waits = {0};

    for (size_t job = 0; job < workload->jobs.count; job++) {
        int32_t wait_s = trial->waits_s[job];

        if (!workload->jobs.items[job].is_counted)
            continue;
        trial->outcome->unplaced += wait_s == NOT_STARTED;
        if (wait_s == NOT_STARTED)
            continue;
        figures_of(trial, job, figures);
        for (int i = 0; i <= GROUPINGS; i++) {
            figures[i]->jobs++;
            figures[i]->wait_s += wait_s;
        }
        if (wait_s)
            *VECTOR_PUSH(scratch, waits) = (struct job_wait){wait_s, (int32_t)job};
    }
    VECTOR_SORT(waits, compare_downwards);
    VECTOR_EACH (wait, waits) {
        figures_of(trial, (size_t)wait->job, figures);
        for (int i = 0; i <= GROUPINGS; i++) {
            struct figures *of = figures[i];
            int64_t place = of->jobs - ++of->waited;

            add_to_quantile(&of->median_wait_s, 0.5, of->jobs, place, wait->wait_s);
            add_to_quantile(&of->p90_wait_s, 0.9, of->jobs, place, wait->wait_s);
        }
    }
    finish_figures(&trial->outcome->all, 1);
    for (int i = 0; i < GROUPINGS; i++)
        finish_figures(trial->outcome->groups[i], trial->groups->counts[i]);
}

static void count_mean_waits(struct arena *scratch, const struct trial *trial)
{
    const struct workload *workload = trial->setup->workload;
    struct perturbed *means = &trial->outcome->perturbed.items[trial->seed - 1];
    size_t accounts = trial->groups->counts[BY_ACCOUNT];
    struct figures all = {0}, *by_account = ARENA_ARRAY(scratch, struct figures, accounts);

    for (size_t job = 0; job < workload->jobs.count; job++) {
        struct figures *own = &by_account[account_of(trial, &workload->jobs.items[job])];

        if (!workload->jobs.items[job].is_counted || trial->waits_s[job] == NOT_STARTED)
            continue;
        all.jobs++;
        all.wait_s += trial->waits_s[job];
        own->jobs++;
        own->wait_s += trial->waits_s[job];
    }
    finish_figures(&all, 1);
    finish_figures(by_account, accounts);
    means->wait_s = all.mean_wait_s;
    for (size_t account = 0; account < accounts; account++)
        means->account_waits_s[account] = by_account[account].mean_wait_s;
}

static int32_t *no_waits(struct arena *arena, const struct workload *workload)
{
    int32_t *waits_s = ARENA_ARRAY(arena, int32_t, workload->jobs.count);

    for (size_t job = 0; job < workload->jobs.count; job++)
        waits_s[job] = NOT_STARTED;
    return waits_s;
}

static void run_trial(void *trials, struct arena *unused, size_t place)
{
    struct arena *scratch = arena_create();
    struct trial *trial = (struct trial *)trials + place;

    (void)unused;
    trial->waits_s = no_waits(scratch, trial->setup->workload);
    replay_run(
        &(struct replay){trial->setup, trial->rules, FOR_EVER, trial->seed, note_start, trial});
    if (trial->seed)
        count_mean_waits(scratch, trial);
    else
        count_waits(scratch, trial);
    arena_destroy(scratch);
}

/* An outcome with no job yet, but with what the site offers. */
static struct outcome empty_outcome(struct past *past, const struct groups *groups,
                                    const struct site *site)
{
    struct outcome outcome = {.gpu_s_offered =
                                  ARENA_ARRAY(past->arena, double, groups->counts[BY_GPU_TYPE])};

    for (int i = 0; i < GROUPINGS; i++)
        outcome.groups[i] = ARENA_ARRAY(past->arena, struct figures, groups->counts[i]);
    VECTOR_EACH (each, site->nodes) {
        double seconds = seconds_within(past, each->life.from, each->life.until);

        outcome.cpu_s_offered += real_of(each->node.cpus) * seconds;
        outcome.all_gpu_s_offered += (double)known_or(each->node.gpus, 0) * seconds;
        VECTOR_EACH (gpus, each->node.gpu_types)
            outcome.gpu_s_offered[past_gpu_type(past, gpus->type)] += (double)gpus->count * seconds;
    }
    return outcome;
}

static void *kind_types_of(struct past *past, const struct setup *setup)
{
    int16_t(*types)[ROOM_GPU_TYPES] = arena_alloc(past->arena, sizeof(*types) * setup->kinds.count);

    for (size_t kind = 0; kind < setup->kinds.count; kind++) {
        const gpu_set *own = &setup->nodes.items[setup->kinds.items[kind].first]->node.gpu_types;

        for (size_t i = 0; i < ROOM_GPU_TYPES; i++)
            types[kind][i] = past_gpu_type(past, i < own->count ? own->items[i].type : NULL);
    }
    return types;
}

static void run_trials(const trial_list *trials, size_t threads)
{
    struct arena *arena = arena_create();

    parallel_each(arena, threads, trials->count, run_trial, trials->items);
    arena_destroy(arena);
}

void outcomes_replay(struct past *past, const struct groups *groups, const scenario_list *scenarios,
                     const struct replay_rules *rules, size_t threads)
{
    trial_list trials = {0};

    VECTOR_EACH (item, *scenarios) {
        struct scenario *scenario = *item;

        if (!scenario->setup)
            scenario->setup = setup_create(past->arena, &scenario->site, &scenario->workload);
        scenario->outcome = empty_outcome(past, groups, &scenario->site);
        *VECTOR_PUSH(past->arena, trials) = (struct trial){past,
                                                           groups,
                                                           scenario->setup,
                                                           rules,
                                                           kind_types_of(past, scenario->setup),
                                                           .outcome = &scenario->outcome};
    }
    run_trials(&trials, threads);
}

void outcomes_perturb(const struct past *past, const struct groups *groups,
                      const scenario_list *scenarios, const struct replay_rules *rules,
                      size_t count, size_t threads)
{
    trial_list trials = {0};

    VECTOR_EACH (item, *scenarios) {
        struct outcome *outcome = &(*item)->outcome;

        for (uint64_t seed = 1; seed <= count; seed++) {
            VECTOR_PUSH(past->arena, outcome->perturbed)->account_waits_s =
                ARENA_ARRAY(past->arena, double, groups->counts[BY_ACCOUNT]);
            *VECTOR_PUSH(past->arena, trials) = (struct trial){
                past, groups, (*item)->setup, rules, .seed = seed, .outcome = outcome};
        }
    }
    run_trials(&trials, threads);
}

struct outcome outcome_recorded(struct past *past, const struct groups *groups,
                                const struct setup *setup)
{
    const struct workload *workload = setup->workload;
    struct arena *scratch = arena_create();
    struct outcome outcome = empty_outcome(past, groups, setup->site);
    struct trial trial = {past, groups, setup, .outcome = &outcome,
                          .waits_s = no_waits(scratch, workload)};

    for (size_t job = 0; job < workload->jobs.count; job++) {
        const struct work *work = &workload->jobs.items[job];
        const struct catalogue *catalogue = workload->catalogue;
        int64_t start = work->arrival + work->recorded_wait_s;
        double seconds = seconds_within(past, start, start + work->length_s);

        if (work->recorded_wait_s < 0 || setup->orders[work->order].refusal)
            continue;
        trial.waits_s[job] = work->recorded_wait_s;
        count_use(&trial, job, seconds);
        outcome.groups[BY_GPU_TYPE][work->gpu_type].gpu_s +=
            (double)catalogue->demands.items[catalogue->orders.items[work->order].demand].gpus *
            seconds;
    }
    count_waits(scratch, &trial);
    arena_destroy(scratch);
    return outcome;
}
