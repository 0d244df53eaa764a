#include "schedulers/slurm/sacct_steps.h"

#include "base/map.h"
#include "base/text.h"
#include "model/hostlist.h"

#include <math.h>
#include <sys/param.h>

/* A step's end is recorded this much after the next may have started. */
enum { END_LAG_S = 2 };
/* A node was measured if steps ran on it for this share of the job, or for all but this long. */
#define WATCHED_SHARE 0.9
#define UNWATCHED_S MINUTE_S
#define WORKING_SCRIPT_SHARE 0.2
/* A step that ran this long was sampled, so one without figures lost them. */
#define SAMPLED_S (5 * MINUTE_S)
/* Beyond this many pairs of a step and a node, the nodes are not told apart. */
enum { MOST_PLACINGS = 1000000 };

typedef VECTOR(const struct sacct_use *) use_list;
typedef int64_t amount_of(const struct sacct_use *use, const struct run *run);

struct change {
    int64_t time, amount;
};

typedef VECTOR(struct change) change_list;

/* The steps by where they ran. */
struct placing {
    use_list everywhere;
    use_list somewhere; /* on some nodes, which the dump does not name */
    struct map by_node; /* to a use_list */
    VECTOR(use_list *) named_nodes;
};

struct totalling {
    struct arena *arena;
    const struct run *run;
    change_list changes; /* scratch */
};

/* The extern step holds what came in by ssh, where the site adopts that. Its zeros prove nothing.
 */
static bool only_watches(const struct sacct_use *use)
{
    return text_equal(use->step.step, "extern");
}

static bool is_timed(const struct sacct_use *use)
{
    return known(use->start_time) && known(use->end_time);
}

/* UNKNOWN if nothing tells. The batch script runs on one, whatever its row says. */
static int64_t nodes_of(const struct sacct_use *use, const struct run *run)
{
    if (!step_is_numbered(&use->step))
        return only_watches(use) ? run->nodes : 1;
    if (use->nodes > 0)
        return use->nodes;
    if (use->node_list)
        return text_equal(use->node_list, run->node_list) ? run->nodes : UNKNOWN;
    return use->step.tasks > 0 ? MIN(use->step.tasks, run->nodes) : run->nodes;
}

static int64_t memory(const struct sacct_use *use, const struct run *run)
{
    (void)run;
    return use->step.mem_used_bytes;
}

/* Tasks are spread evenly, but one may be far larger than the others. */
static int64_t memory_on_a_node(const struct sacct_use *use, const struct run *run)
{
    int64_t nodes = MAX(nodes_of(use, run), 1), total = use->step.mem_used_bytes;
    int64_t tasks = (MAX(use->step.tasks, 1) + nodes - 1) / nodes;

    if (!known(total))
        return UNKNOWN;
    return MIN(total, MAX(total / nodes, known_product(use->largest_task_bytes, tasks)));
}

static int64_t gpu_util(const struct sacct_use *use, const struct run *run)
{
    (void)run;
    return only_watches(use) && use->gpu_util_pct <= 0 ? UNKNOWN : use->gpu_util_pct;
}

static int64_t gpu_memory(const struct sacct_use *use, const struct run *run)
{
    (void)run;
    return only_watches(use) && use->gpu_mem_bytes <= 0 ? UNKNOWN : use->gpu_mem_bytes;
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;

    return a->time != b->time ? integer_compare(a->time, b->time)
                              : integer_compare(a->amount, b->amount);
}

static void add_span(struct totalling *totalling, int64_t from, int64_t to, int64_t amount)
{
    *VECTOR_PUSH(totalling->arena, totalling->changes) = (struct change){from, amount};
    *VECTOR_PUSH(totalling->arena, totalling->changes) = (struct change){to, -amount};
}

/* The most that STEPS held at once. One whose times are unknown may have overlapped all others. */
static int64_t peak_of(struct totalling *totalling, const use_list *steps, amount_of *amount_in)
{
    int64_t always = 0, now = 0, peak = 0;
    bool any = false;

    totalling->changes.count = 0;
    VECTOR_EACH (each, *steps) {
        const struct sacct_use *use = *each;
        int64_t amount = amount_in(use, totalling->run);

        any |= known(amount);
        if (amount > 0 && is_timed(use))
            add_span(totalling, use->start_time,
                     MAX(use->end_time - END_LAG_S, use->start_time + 1), amount);
        else if (amount > 0)
            always = known_sum(always, amount);
    }
    VECTOR_SORT(totalling->changes, compare_changes);
    VECTOR_EACH (change, totalling->changes) {
        now = known_sum(now, change->amount);
        peak = MAX(peak, now);
    }
    return any && known(now) ? known_sum(always, peak) : UNKNOWN;
}

static int64_t largest_of(const use_list *steps, const struct run *run, amount_of *amount_in)
{
    int64_t largest = UNKNOWN;

    VECTOR_EACH (use, *steps)
        largest = MAX(largest, amount_in(*use, run));
    return largest;
}

/* Whether STEPS ran for nearly all of the job: a short `srun hostname` shows nothing of ranks that
 * were then started by ssh. */
static bool watch_throughout(struct totalling *totalling, const use_list *steps)
{
    int64_t elapsed_s = totalling->run->elapsed_s, longest_s = UNKNOWN, union_s = 0, going = 0;

    totalling->changes.count = 0;
    VECTOR_EACH (each, *steps) {
        const struct sacct_use *use = *each;

        if (only_watches(use))
            continue;
        if (!step_is_numbered(&use->step) || !known(elapsed_s) ||
            (!is_timed(use) && !known(use->step.elapsed_s)))
            return true;
        longest_s = MAX(longest_s, use->step.elapsed_s);
        if (is_timed(use))
            add_span(totalling, use->start_time, use->end_time, 1);
    }
    VECTOR_SORT(totalling->changes, compare_changes);
    VECTOR_EACH (change, totalling->changes) {
        union_s += going > 0 ? change->time - change[-1].time : 0;
        going += change->amount;
    }
    if (!known(longest_s) && !totalling->changes.count)
        return false;
    return (double)MAX(longest_s, union_s) >=
           fmin(WATCHED_SHARE * (double)elapsed_s, (double)(elapsed_s - UNWATCHED_S));
}

static void put_on_node(struct arena *arena, struct placing *placing, const char *node,
                        const struct sacct_use *use)
{
    void **place = map_place(arena, &placing->by_node, node);

    if (!*place)
        *VECTOR_PUSH(arena, placing->named_nodes) = *place = ARENA_NEW(arena, use_list);
    *VECTOR_PUSH(arena, *(use_list *)*place) = use;
}

static struct placing place_steps(struct totalling *totalling, const use_list *steps)
{
    struct arena *arena = totalling->arena;
    struct placing placing = {0};
    struct error ignored;
    size_t placings = 0;

    VECTOR_EACH (use, *steps) {
        text_list names = {0};

        if (nodes_of(*use, totalling->run) >= totalling->run->nodes) {
            *VECTOR_PUSH(arena, placing.everywhere) = *use;
            continue;
        }
        if (placings > MOST_PLACINGS ||
            hostlist_expand(arena, (*use)->node_list, &names, &ignored) < 0 || !names.count) {
            *VECTOR_PUSH(arena, placing.somewhere) = *use;
            continue;
        }
        placings += names.count;
        if (!step_is_numbered(&(*use)->step))
            names.count = 1;
        VECTOR_EACH (name, names)
            put_on_node(arena, &placing, *name, *use);
    }
    return placing;
}

static void add_all(struct arena *arena, use_list *to, const use_list *more)
{
    VECTOR_EACH (use, *more)
        *VECTOR_PUSH(arena, *to) = *use;
}

/* Returns how many nodes were measured, and finds the fullest. */
static int64_t walk_nodes(struct totalling *totalling, const use_list *steps,
                          struct step_totals *totals)
{
    struct arena *arena = totalling->arena;
    struct placing placing = place_steps(totalling, steps);
    size_t named = placing.named_nodes.count;
    int64_t measured = 0, unnamed = MAX(totalling->run->nodes - (int64_t)named, 0);
    use_list here = {0};

    if (named * (placing.everywhere.count + placing.somewhere.count) > MOST_PLACINGS) {
        totals->fullest_node_bytes = peak_of(totalling, steps, memory_on_a_node);
        return watch_throughout(totalling, &placing.everywhere) ? totalling->run->nodes : 0;
    }
    totals->fullest_node_bytes = UNKNOWN;
    /* The last round stands for all the nodes that no step names. */
    for (size_t node = 0; node <= named; node++) {
        int64_t peak;

        here.count = 0;
        add_all(arena, &here, &placing.everywhere);
        if (node < named)
            add_all(arena, &here, placing.named_nodes.items[node]);
        if (watch_throughout(totalling, &here))
            measured += node < named ? 1 : unnamed;
        else if (node == named && unnamed)
            measured += watch_throughout(totalling, &placing.somewhere);
        add_all(arena, &here, &placing.somewhere);
        peak = peak_of(totalling, &here, memory_on_a_node);
        totals->fullest_node_bytes = MAX(totals->fullest_node_bytes, peak);
    }
    return MIN(measured, totalling->run->nodes);
}

/* A step's total says nothing of how it was spread, without the peak of its largest task. */
static bool shows_spread(const use_list *steps, const struct run *run)
{
    VECTOR_EACH (use, *steps) {
        if (!only_watches(*use) && nodes_of(*use, run) != 1 && (*use)->step.mem_used_bytes > 0 &&
            (*use)->largest_task_bytes <= 0)
            return false;
    }
    return true;
}

static bool has_measuring_step(const use_list *steps)
{
    VECTOR_EACH (use, *steps) {
        if (!only_watches(*use) || (*use)->step.cpu_time_s >= (double)MINUTE_S)
            return true;
    }
    return false;
}

/* Steps are numbered from 0, and a dump of a span of time leaves out those outside it. */
static bool lacks_steps(const use_list *steps)
{
    int64_t numbered = 0, highest = UNKNOWN, number;

    VECTOR_EACH (use, *steps) {
        const char *name = (*use)->step.step;

        if (name && digits_scan(&name, &number) == 0) {
            numbered++;
            highest = MAX(highest, number);
        }
    }
    return highest >= numbered;
}

/* The job's own row sums the CPU time of all its steps, also of those that were filtered out.
 * A script that did a good part of the work itself is taken to have launched none. */
static bool lacks_cpu_time(const struct sacct_job *job)
{
    double steps_s = 0, least_share = WORKING_SCRIPT_SHARE;

    VECTOR_EACH (use, job->steps) {
        steps_s += use->step.cpu_time_s;
        if (step_is_numbered(&use->step))
            least_share = WATCHED_SHARE;
    }
    return job->own.step.cpu_time_s > steps_s / least_share + UNWATCHED_S;
}

static void set_covers(struct step_totals *totals, const struct sacct_job *job,
                       const use_list *steps, double nodes_pct)
{
    totals->cpu_cover_pct = totals->mem_cover_pct = totals->gpu_cover_pct =
        lacks_steps(steps) || job->lost_step ? 0 : nodes_pct;
    if (lacks_cpu_time(job))
        totals->mem_cover_pct = totals->gpu_cover_pct = 0;
    VECTOR_EACH (each, *steps) {
        const struct sacct_use *use = *each;

        if (only_watches(use) || use->step.elapsed_s < SAMPLED_S ||
            (!step_is_numbered(&use->step) && use->step.mem_used_bytes > 0))
            continue;
        if (use->step.mem_used_bytes <= 0)
            totals->mem_cover_pct = 0;
        if (use->step.mem_used_bytes <= 0 && use->step.cpu_time_s == 0)
            totals->cpu_cover_pct = 0;
        if (!known(use->gpu_util_pct) && !known(use->gpu_mem_bytes))
            totals->gpu_cover_pct = 0;
    }
}

/* Peaks that were added need not have met, and the job cannot have held more than it had. */
static void bound_sums(const struct run *run, const use_list *steps, struct step_totals *totals)
{
    int64_t largest = largest_of(steps, run, memory), untimed = 0, numbered = 0;

    VECTOR_EACH (use, *steps) {
        totals->mem_estimated |= (*use)->mem_estimated && (*use)->step.mem_used_bytes > 0;
        numbered += step_is_numbered(&(*use)->step);
        untimed += step_is_numbered(&(*use)->step) && !is_timed(*use);
    }
    if (run->mem_bytes > 0 && totals->mem_bytes > MAX(run->mem_bytes, largest)) {
        totals->mem_bytes = MAX(run->mem_bytes, largest);
        totals->mem_estimated = true;
    }
    totals->fullest_node_bytes = MIN(totals->fullest_node_bytes, totals->mem_bytes);
    if (!untimed || numbered < 2)
        return;
    totals->mem_estimated = true;
    largest = known_product(largest_of(steps, run, gpu_memory), run->gpus);
    if (largest > 0)
        totals->gpu_mem_bytes = MIN(totals->gpu_mem_bytes, largest);
}

struct step_totals sacct_steps_total(struct arena *arena, const struct sacct_job *job)
{
    const struct run *run = &job->run;
    struct totalling totalling = {arena, run};
    struct step_totals totals = {.fullest_node_bytes = UNKNOWN};
    use_list steps = {ARENA_ARRAY(arena, const struct sacct_use *, job->steps.count)};
    double nodes_pct;

    VECTOR_EACH (use, job->steps)
        steps.items[steps.count++] = use;
    totals.mem_bytes = peak_of(&totalling, &steps, memory);
    totals.gpu_util_pct = peak_of(&totalling, &steps, gpu_util);
    totals.gpu_mem_bytes = peak_of(&totalling, &steps, gpu_memory);
    if (run->nodes > 1)
        nodes_pct = 100 * (double)walk_nodes(&totalling, &steps, &totals) / (double)run->nodes;
    else
        nodes_pct = has_measuring_step(&steps) ? 100 : 0;
    if (!shows_spread(&steps, run))
        totals.fullest_node_bytes = UNKNOWN;
    set_covers(&totals, job, &steps, nodes_pct);
    bound_sums(run, &steps, &totals);
    return totals;
}
