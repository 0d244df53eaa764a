#include "replay/replay.h"

#include "model/hostlist.h"
#include "replay/backfill.h"
#include "replay/cap_use.h"
#include "replay/fair_share.h"

#include <math.h>
#include <sys/param.h>

const struct replay_rules replay_easy = {.backfill_depth = 1, .is_exact = true};
const struct replay_rules replay_fair_share = {
    .fair_share_s = 7 * DAY_S, .backfill_depth = 8, .heeds_closures = true};
const struct replay_rules replay_by_age = {.backfill_depth = 8, .heeds_closures = true};

/* Like a real scheduler, a replay looks at the head of a long queue after each event, and at all of
 * it now and then: the less often, the longer it is. */
enum { HEAD_LINES = 100, EXACT_HEAD_LINES = 2000, FULL_PASS_S = 30, LINES_PER_PASS_SECOND = 20 };
enum { RANKING_PASSES = 10, RANKING_S = RANKING_PASSES * FULL_PASS_S };
#define LENGTH_SPREAD 0.1

struct running {
    int32_t job, left_s;
    number_list nodes;
};

/* What was last found out about a need, to spare searches. */
struct need_state {
    uint64_t full_at_gains;  /* it lacked room at these gains of its pool */
    uint64_t passed_over_in; /* in this pass only kept nodes had room, */
    int64_t passed_over_end; /* and were needed before this time */
};

struct engine {
    struct arena *arena;
    const struct replay *replay;
    const struct replay_rules *rules;
    const struct setup *setup;
    const struct workload *workload;
    struct machines *machines;
    struct cap_use *cap_use;
    struct backfill *backfill;
    struct fair_share *shares;
    struct queue *queue;

    int64_t now, next_ranking, next_full_pass;
    int64_t last_change; /* the latest event in sight, other than a new hour */
    bool owes_full_pass;
    size_t arrived, turned, closures_over;
    heap ends; /* of places in `running` */
    VECTOR(struct running) running;
    number_list vacant; /* places in `running` */

    uint64_t pass;
    uint64_t *pool_gains; /* as the pass began */
    struct need_state *needs;
    int64_t longest_limit_s;         /* of a job that may start in this pass */
    unsigned curfew;                 /* the classes of limit that may not */
    const struct setup_order *order; /* under way, with the nodes found for it */
    number_list found;
    VECTOR(struct room) taken;
};

static int64_t limit_of(const struct engine *engine, int32_t order)
{
    return engine->workload->catalogue->orders.items[order].limit_s;
}

static int64_t favour(const void *context, int32_t order)
{
    const struct engine *engine = context;

    return (int64_t)((double)engine->rules->fair_share_s *
                     fair_share_of(engine->shares, engine->setup->orders[order].member));
}

/* SIGN is 1 as the job starts, and -1 as it ends. */
static void account(struct engine *engine, const struct running *running, int sign)
{
    const struct setup_order *order =
        &engine->setup->orders[engine->workload->jobs.items[running->job].order];
    const struct node_need *need = &engine->setup->needs.items[order->need];

    cap_use_charge(engine->cap_use, order, &running->nodes, sign);
    if (engine->rules->fair_share_s)
        fair_share_hold(engine->shares, order->member,
                        (int64_t)sign * MAX(need->share.cpus, 1) * need->nodes, engine->now);
}

static int32_t vacant_place(struct engine *engine)
{
    if (engine->vacant.count)
        return engine->vacant.items[--engine->vacant.count];
    (void)VECTOR_PUSH(engine->arena, engine->running);
    return (int32_t)engine->running.count - 1;
}

/* On the nodes that were found. */
static void start(struct engine *engine, struct ticket ticket)
{
    int32_t order = engine->workload->jobs.items[ticket.job].order, place = vacant_place(engine);
    const struct node_need *need = &engine->setup->needs.items[engine->setup->orders[order].need];
    int64_t limit_s = limit_of(engine, order), length_s = MIN(ticket.left_s, limit_s);
    struct running *running = &engine->running.items[place];

    running->job = ticket.job;
    running->left_s = ticket.left_s - (int32_t)length_s;
    running->nodes.count = engine->taken.count = 0;
    VECTOR_EACH (node, engine->found) {
        *VECTOR_PUSH(engine->arena, running->nodes) = *node;
        *VECTOR_PUSH(engine->arena, engine->taken) =
            *machines_allocate(engine->machines, need, *node, place, engine->now + limit_s);
    }
    account(engine, running, 1);
    heap_push(engine->arena, &engine->ends, engine->now + length_s, place);
    engine->replay->started(
        engine->replay->context,
        &(struct replay_start){ticket.job, engine->now, engine->now - ticket.since, length_s,
                               engine->found.count, engine->found.items, engine->taken.items});
}

static void end_jobs(struct engine *engine)
{
    while (engine->ends.count && engine->ends.items[0].key <= engine->now) {
        int32_t place = heap_pop(&engine->ends).value;
        const struct running *running = &engine->running.items[place];

        VECTOR_EACH (node, running->nodes)
            machines_release(engine->machines, *node, place);
        account(engine, running, -1);
        if (running->left_s)
            queue_add(engine->queue, (struct ticket){engine->now, running->job, running->left_s});
        *VECTOR_PUSH(engine->arena, engine->vacant) = place;
    }
}

static void take_turns(struct engine *engine)
{
    const closure_list *closures = &engine->setup->site->closures;

    for (; engine->turned < engine->setup->turns.count; engine->turned++) {
        const struct turn *turn = &engine->setup->turns.items[engine->turned];

        if (turn->time > engine->now)
            break;
        if (turn->is_of_cap)
            cap_use_set_cap(engine->cap_use, turn->subject, turn->amount);
        else
            machines_close(engine->machines, turn->subject, (int32_t)turn->amount);
    }
    while (engine->closures_over < closures->count &&
           closures->items[engine->closures_over].stretch.until <= engine->now)
        engine->closures_over++;
}

static struct ticket ticket_for(const struct engine *engine, size_t job)
{
    const struct work *work = &engine->workload->jobs.items[job];
    struct ticket ticket = {work->arrival, (int32_t)job, work->length_s};
    double spread_s = fmin(LENGTH_SPREAD * work->length_s,
                           fabs((double)(limit_of(engine, work->order) - work->length_s)));

    /* By its arrival and its order, a job is the same in every variant of its workload. */
    if (engine->replay->seed)
        ticket.left_s += (int32_t)lround(
            spread_s * (2 * work_chance(engine->replay->seed + ((uint64_t)work->arrival << 8),
                                        (uint64_t)work->length_s) -
                        1));
    return ticket;
}

static void admit(struct engine *engine, size_t job)
{
    if (!engine->setup->orders[engine->workload->jobs.items[job].order].refusal)
        queue_add(engine->queue, ticket_for(engine, job));
}

static void admit_arrivals(struct engine *engine)
{
    while (engine->arrived < engine->workload->jobs.count &&
           engine->workload->jobs.items[engine->arrived].arrival <= engine->now)
        admit(engine, engine->arrived++);
}

/* Where its recorded nodes are unknown or gone, it takes others. */
static bool find_recorded_nodes(struct engine *engine, const struct head_start *head_start)
{
    const struct setup *setup = engine->setup;
    int32_t order = engine->workload->jobs.items[head_start->job].order;
    const struct node_need *need = &setup->needs.items[setup->orders[order].need];
    struct map seen = {0};
    text_list names = {0};
    struct error ignored;

    engine->found.count = 0;
    hostlist_expand(engine->arena, head_start->node_list, &names, &ignored);
    VECTOR_EACH (name, names) {
        const struct site_node **node = map_get(&setup->node_numbers, *name);

        if (node && map_add(engine->arena, &seen, *name) &&
            machines_have_room(engine->machines, need, (int32_t)(node - setup->nodes.items)))
            *VECTOR_PUSH(engine->arena, engine->found) = (int32_t)(node - setup->nodes.items);
    }
    return engine->found.count == (size_t)need->nodes;
}

static bool find_any_nodes(struct engine *engine, int32_t job)
{
    const struct setup_order *order =
        &engine->setup->orders[engine->workload->jobs.items[job].order];

    engine->found.count = 0;
    return !order->refusal &&
           machines_find(engine->machines, &engine->setup->needs.items[order->need], NULL, NULL,
                         &engine->found);
}

/* Before the first turns, as a job may run on a node that takes no new ones. */
static void place_head_starts(struct engine *engine)
{
    number_list homeless = {0};

    VECTOR_EACH (head_start, engine->workload->head_starts) {
        if (find_recorded_nodes(engine, head_start))
            start(engine, ticket_for(engine, (size_t)head_start->job));
        else
            *VECTOR_PUSH(engine->arena, homeless) = head_start->job;
    }
    take_turns(engine);
    VECTOR_EACH (job, homeless) {
        if (find_any_nodes(engine, *job))
            start(engine, ticket_for(engine, (size_t)*job));
        else
            admit(engine, (size_t)*job);
    }
    engine->arrived = engine->workload->head_starts.count;
}

static bool caps_allow_node(void *context, int32_t node)
{
    const struct engine *engine = context;

    return cap_use_allow_node(engine->cap_use, engine->order, &engine->found, node);
}

/* For the order under way. FILTER is for its caps on nodes. */
static bool find_nodes(struct engine *engine, const struct line *line, node_filter *filter)
{
    const struct node_need *need = &engine->setup->needs.items[line->need];
    struct need_state *state = &engine->needs[line->need];
    int64_t latest_end = engine->now + limit_of(engine, line->order);

    if (state->full_at_gains == engine->pool_gains[line->pool] ||
        (state->passed_over_in == engine->pass && latest_end >= state->passed_over_end))
        return false;
    engine->found.count = 0;
    if (!machines_find(engine->machines, need, NULL, NULL, &engine->found)) {
        state->full_at_gains = engine->pool_gains[line->pool];
        return false;
    }
    if ((!filter && !backfill_keeps_any(engine->backfill, line->pool)) ||
        backfill_find(engine->backfill, need, latest_end, filter, engine, &engine->found))
        return true;
    if (!filter) {
        state->passed_over_in = engine->pass;
        state->passed_over_end = latest_end;
    }
    return false;
}

/* Whether the line's first job can start; if so, its nodes are found. */
static bool can_start(struct engine *engine, struct line *line)
{
    const struct replay_rules *rules = engine->rules;
    enum cap_use_verdict verdict;

    /* It found no room before, and none has come free since. */
    if (line->mark == engine->pool_gains[line->pool] && !rules->is_exact) {
        backfill_keep_for(engine->backfill, line);
        return false;
    }
    if (limit_of(engine, line->order) > engine->longest_limit_s ||
        (engine->curfew && engine->curfew >> curfews_class(limit_of(engine, line->order)) & 1))
        return false;
    engine->order = &engine->setup->orders[line->order];
    verdict = cap_use_judge(engine->cap_use, engine->order);
    if (verdict == CAP_USE_FULL)
        return false;
    if (find_nodes(engine, line, verdict == CAP_USE_FEW_NODES ? caps_allow_node : NULL))
        return true;
    if (verdict == CAP_USE_FEW_NODES)
        return false;
    line->mark = engine->pool_gains[line->pool];
    backfill_keep_for(engine->backfill, line);
    if (rules->patience_s &&
        engine->now - queue_first(engine->queue, line)->since > rules->patience_s &&
        (size_t)engine->setup->pools.items[line->pool].nodes == engine->setup->nodes.count)
        engine->longest_limit_s = MIN(engine->longest_limit_s, rules->short_limit_s);
    return false;
}

static const struct closure *next_closure(const struct engine *engine)
{
    const closure_list *closures = &engine->setup->site->closures;

    return engine->rules->heeds_closures && engine->closures_over < closures->count
               ? &closures->items[engine->closures_over]
               : NULL;
}

/* Negative while nothing may start. */
static int64_t longest_limit_now(const struct engine *engine)
{
    const struct closure *closure = next_closure(engine);

    if (!closure || engine->now < closure->announced)
        return WORK_LONGEST_S;
    return engine->now < closure->stretch.from ? closure->stretch.until - engine->now : -1;
}

static void start_jobs(struct engine *engine)
{
    struct queue *queue = engine->queue;
    int64_t full_pass_s = MAX(FULL_PASS_S, (int64_t)queue->lines.count / LINES_PER_PASS_SECOND);
    size_t depth = engine->rules->is_exact ? EXACT_HEAD_LINES : HEAD_LINES, place = 0;

    engine->owes_full_pass = false;
    engine->longest_limit_s = longest_limit_now(engine);
    if (!queue->lines.count || engine->longest_limit_s < 0)
        return;
    if (engine->rules->fair_share_s && queue->lines.count > 1 &&
        engine->now >= engine->next_ranking) {
        fair_share_rank(engine->shares, engine->now);
        queue_rank(queue);
        engine->next_ranking = engine->now + RANKING_PASSES * full_pass_s;
    }
    if (engine->now >= engine->next_full_pass) {
        depth = SIZE_MAX;
        engine->next_full_pass = engine->now + full_pass_s;
    }
    if (engine->rules->heeds_closures)
        engine->curfew = engine->setup->site->curfews.classes[curfews_hour(engine->now)];
    engine->pass++;
    backfill_begin_pass(engine->backfill, engine->now);
    for (size_t pool = 0; pool < engine->setup->pools.count; pool++)
        engine->pool_gains[pool] =
            machines_gains(engine->machines, &engine->setup->pools.items[pool]);
    while (place < MIN(queue->lines.count, depth)) {
        if (can_start(engine, &queue->lines.items[place]))
            start(engine, queue_take(queue, place));
        else
            place++;
    }
    engine->owes_full_pass = place < queue->lines.count;
}

static int64_t up_to_cycle(const struct engine *engine, int64_t time)
{
    int64_t cycle_s = MAX(engine->rules->cycle_s, 1), past_s = time % cycle_s;

    return time - past_s + (past_s > 0 ? cycle_s : 0);
}

/* FOR_EVER once nothing more can happen. */
static int64_t next_event(struct engine *engine)
{
    const struct closure *closure = next_closure(engine);
    int64_t next = engine->owes_full_pass ? engine->next_full_pass : FOR_EVER;

    if (engine->arrived < engine->workload->jobs.count)
        next = MIN(next, engine->workload->jobs.items[engine->arrived].arrival);
    if (engine->ends.count)
        next = MIN(next, engine->ends.items[0].key);
    if (engine->queue->lines.count && engine->turned < engine->setup->turns.count)
        next = MIN(next, engine->setup->turns.items[engine->turned].time);
    if (engine->queue->lines.count && closure)
        next = MIN(next, closure->stretch.until);
    if (next < FOR_EVER)
        engine->last_change = next;
    /* A job that a whole week of hours does not start never will. */
    if (engine->queue->lines.count && engine->curfew &&
        engine->now < engine->last_change + WEEK_HOURS * HOUR_S)
        next = MIN(next, (engine->now / HOUR_S + 1) * HOUR_S);
    return next < FOR_EVER ? up_to_cycle(engine, next) : FOR_EVER;
}

void replay_run(const struct replay *replay)
{
    const struct setup *setup = replay->setup;
    struct arena *arena = arena_create();
    struct engine engine = {
        .arena = arena,
        .replay = replay,
        .rules = replay->rules,
        .setup = setup,
        .workload = setup->workload,
        .machines = machines_create(arena, setup),
        .cap_use = cap_use_create(arena, setup),
        .shares = fair_share_create(arena, setup, setup->workload->opens),
        .queue = queue_create(arena, setup, favour, &engine),
        .next_ranking = setup->workload->opens + RANKING_S,
        .next_full_pass = EVER_SINCE,
        .pool_gains = ARENA_ARRAY(arena, uint64_t, setup->pools.count),
        .needs = ARENA_ARRAY(arena, struct need_state, setup->needs.count),
    };

    engine.backfill = backfill_create(arena, setup, engine.machines, replay->rules->backfill_depth,
                                      !replay->rules->is_exact);
    engine.now = up_to_cycle(&engine, setup->workload->opens);
    place_head_starts(&engine);
    for (; engine.now <= replay->until && engine.now < FOR_EVER; engine.now = next_event(&engine)) {
        end_jobs(&engine);
        take_turns(&engine);
        admit_arrivals(&engine);
        start_jobs(&engine);
    }
    arena_destroy(arena);
}
