/* The replay's engine: cases worked out by hand, and seeded properties that an audit of its starts
 * checks without any of its code. */
#include "unit.h"

#include "base/text.h"
#include "replay/closures.h"
#include "replay/replay.h"

#include <glib.h>

enum { MOST_JOB_NODES = 4, SEEDS = 40, RANDOM_JOBS = 150, USERS = 5 };
enum { USER_GPUS = 6, LAB_CPUS = 40, QOS_NODES = 3, THROTTLE = 2 };

struct piece {
    struct replay_start start;
    int32_t nodes[MOST_JOB_NODES];
};

struct trial {
    struct site site;
    struct workload workload;
    const struct setup *setup;
    VECTOR(struct piece) pieces;
};

static void note_start(void *context, const struct replay_start *start)
{
    struct piece *piece = VECTOR_PUSH(arena, ((struct trial *)context)->pieces);

    piece->start = *start;
    memcpy(piece->nodes, start->nodes, start->node_count * sizeof(*start->nodes));
}

static struct trial *trial_create(void)
{
    struct trial *trial = ARENA_NEW(arena, struct trial);

    trial->workload.catalogue = catalogue_create(arena);
    return trial;
}

static void run(struct trial *trial, const struct replay_rules *rules, uint64_t seed)
{
    trial->pieces.count = 0;
    trial->setup = setup_create(arena, &trial->site, &trial->workload);
    replay_run(&(struct replay){trial->setup, rules, FOR_EVER, seed, note_start, trial});
}

static struct site_node *add_node(struct trial *trial, int64_t cpus, int64_t a100s, int64_t v100s)
{
    struct node node = {.name = arena_printf(arena, "n%zu", trial->site.nodes.count),
                        .cpus = cpus,
                        .mem_bytes = 64 * GIB,
                        .gpus = a100s + v100s};

    gpu_set_add(arena, &node.gpu_types, "a100", a100s);
    gpu_set_add(arena, &node.gpu_types, "v100", v100s);
    return site_add_node(arena, &trial->site, &node);
}

static void add_cap(struct trial *trial, struct limit limit, struct stretch life)
{
    *VECTOR_PUSH(arena, trial->site.limits) = (struct site_limit){limit, life, true};
}

static struct work *add_job(struct trial *trial, struct owner owner, struct demand demand,
                            int64_t arrival, int32_t length_s, struct order order)
{
    struct catalogue *catalogue = trial->workload.catalogue;
    struct work *work = VECTOR_PUSH(arena, trial->workload.jobs);

    order.owner = catalogue_owner(catalogue, owner);
    order.demand = catalogue_demand(catalogue, demand);
    *work = (struct work){arrival, length_s, catalogue_order(catalogue, order)};
    return work;
}

/* On whole nodes of one CPU. */
static struct work *add_plain(struct trial *trial, const char *user, int64_t nodes, int64_t arrival,
                              int32_t length_s, int32_t limit_s)
{
    return add_job(trial, (struct owner){user, user, "normal"},
                   (struct demand){.nodes = nodes, .cpus = nodes}, arrival, length_s,
                   (struct order){.limit_s = limit_s});
}

static struct trial *plain_trial(int nodes)
{
    struct trial *trial = trial_create();

    while (nodes--)
        add_node(trial, 1, 0, 0);
    return trial;
}

static int64_t start_of(const struct trial *trial, int32_t job)
{
    VECTOR_EACH (piece, trial->pieces) {
        if (piece->start.job == job)
            return piece->start.time;
    }
    return UNKNOWN;
}

TEST(a_job_passes_the_head_only_if_it_does_not_delay_it)
{
    struct trial *trial = plain_trial(4);

    add_plain(trial, "a", 2, 0, 100, 100);
    add_plain(trial, "a", 3, 1, 50, 50);   /* the head: it gets three nodes at 100 */
    add_plain(trial, "a", 2, 2, 10, 200);  /* short, but its limit does not say so */
    add_plain(trial, "a", 1, 3, 500, 500); /* takes the node that the head does not need */
    add_plain(trial, "a", 1, 4, 500, 500);
    add_plain(trial, "a", 1, 5, 90, 95); /* ends in time */
    run(trial, &replay_easy, 0);
    assert_int_equal(start_of(trial, 1), 100);
    assert_int_equal(start_of(trial, 2), 150);
    assert_int_equal(start_of(trial, 3), 3);
    assert_int_equal(start_of(trial, 4), 150);
    assert_int_equal(start_of(trial, 5), 5);
}

TEST(who_has_used_less_goes_first)
{
    struct trial *trial = plain_trial(1);

    add_plain(trial, "heavy", 1, 0, 3600, 3600);
    add_plain(trial, "heavy", 1, 10, 60, 60);
    add_plain(trial, "light", 1, 20, 60, 60);
    run(trial, &replay_fair_share, 0);
    assert_int_equal(start_of(trial, 2), 3600);
    run(trial, &replay_easy, 0);
    assert_int_equal(start_of(trial, 2), 3660);
}

TEST(outages_and_caps_hold_for_their_time)
{
    struct trial *trial = plain_trial(2);

    *VECTOR_PUSH(arena, trial->site.nodes.items[1].outages) = (struct stretch){0, 300};
    add_cap(trial,
            (struct limit){
                .holder = "account", .name = "b", .scope = "group", .resource = "jobs", .most = 1},
            (struct stretch){EVER_SINCE, 2500});
    add_plain(trial, "a", 1, 0, 1000, 1000);
    add_plain(trial, "a", 1, 0, 100, 1000);
    add_plain(trial, "b", 1, 2000, 1000, 1000);
    add_plain(trial, "b", 1, 2000, 1000, 1000);
    run(trial, &replay_fair_share, 0);
    assert_int_equal(start_of(trial, 1), 300);
    assert_int_equal(start_of(trial, 3), 2500);
}

TEST(a_closure_takes_two_users_who_wait_while_nothing_runs)
{
    struct trial *trial = plain_trial(2);
    closure_list closures;

    add_plain(trial, "a", 1, 0, 100, 100);
    add_plain(trial, "a", 1, 1000, 100, 100)->recorded_wait_s = 5000;
    assert_int_equal(closures_find(arena, &trial->workload).count, 0);
    add_plain(trial, "b", 1, 2000, 100, 100)->recorded_wait_s = 4500;
    closures = closures_find(arena, &trial->workload);
    assert_int_equal(closures.count, 1);
    assert_int_equal(closures.items[0].stretch.from, 2000);
    assert_int_equal(closures.items[0].stretch.until, 6000);
}

/* Half a year of long jobs that wait up to five hours; with AT_NIGHT, then until 18:00 at least. */
static struct trial *long_jobs(bool at_night)
{
    struct trial *trial = plain_trial(4);
    GRand *chance = g_rand_new_with_seed(1);

    for (int64_t at = 0; at < 180 * DAY_S; at += g_rand_int_range(chance, 0, 4 * HOUR_S)) {
        int64_t start = at + g_rand_int_range(chance, 0, 5 * HOUR_S);

        if (at_night && start % DAY_S >= 8 * HOUR_S && start % DAY_S < 18 * HOUR_S)
            start += 18 * HOUR_S - start % DAY_S;
        add_plain(trial, "a", 1, at, 60, 12 * HOUR_S)->recorded_wait_s = (int32_t)(start - at);
    }
    g_rand_free(chance);
    trial->site.curfews = curfews_find(&trial->workload);
    return trial;
}

TEST(a_curfew_is_found_only_where_there_is_one)
{
    struct trial *trial = long_jobs(true);

    assert_false(long_jobs(false)->site.curfews.any);
    for (int hour = 0; hour < WEEK_HOURS; hour++)
        assert_int_equal(trial->site.curfews.classes[hour] != 0, hour % 24 >= 8 && hour % 24 < 18);
    run(trial, &replay_fair_share, 0);
    assert_int_equal(trial->pieces.count, trial->workload.jobs.count);
    VECTOR_EACH (piece, trial->pieces)
        assert_false(piece->start.time % DAY_S >= 8 * HOUR_S &&
                     piece->start.time % DAY_S < 18 * HOUR_S);
}

static void add_random_job(struct trial *trial, GRand *chance, int64_t arrival)
{
    static const char *const users[USERS] = {"a", "b", "c", "d", "e"}, *const types[] = {
                                                                           NULL, "a100", "v100"};
    int user = g_rand_int_range(chance, 0, USERS), length_s = g_rand_int_range(chance, 0, 4000);
    int64_t nodes = g_rand_int_range(chance, 0, 4) ? 1 : 2, gpus = g_rand_int_range(chance, 0, 3);
    struct order order = {.limit_s = 1000 * g_rand_int_range(chance, 2, 7)};

    if (!user)
        order = (struct order){.limit_s = 5000, .throttle = THROTTLE, .array_id = 7};
    add_job(
        trial,
        (struct owner){users[user], user < 3 ? "team" : "other", user % 2 ? "narrow" : "normal"},
        (struct demand){.gpu_type = gpus ? types[g_rand_int_range(chance, 0, 3)] : NULL,
                        .nodes = nodes,
                        .cpus = nodes * g_rand_int_range(chance, 1, 9),
                        .mem_bytes = nodes * g_rand_int_range(chance, 1, 40) * GIB,
                        .gpus = nodes * gpus},
        arrival, length_s, order);
}

static struct trial *random_trial(uint32_t seed)
{
    GRand *chance = g_rand_new_with_seed(seed);
    struct trial *trial = trial_create();
    int nodes = seed % 4 ? 4 : 60; /* large pools reuse their plans */

    for (int i = 0; i < nodes; i++) {
        int64_t out = g_rand_int_range(chance, 0, 20000);
        struct site_node *node = add_node(trial, 16, i % 3 ? 2 : 4, i % 3 ? 2 : 0);

        *VECTOR_PUSH(arena, node->outages) = (struct stretch){out, out + 3000};
    }
    add_node(trial, 16, 4, 4)->account = "other";
    add_cap(trial,
            (struct limit){.holder = "qos",
                           .name = "normal",
                           .scope = "user",
                           .resource = "gpus",
                           .most = USER_GPUS},
            ALWAYS);
    add_cap(trial,
            (struct limit){.holder = "qos",
                           .name = "narrow",
                           .scope = "group",
                           .resource = "nodes",
                           .most = QOS_NODES},
            ALWAYS);
    add_cap(trial, (struct limit){.holder = "account", .name = "team", .parent = "lab"}, ALWAYS);
    add_cap(trial,
            (struct limit){.holder = "account",
                           .name = "lab",
                           .scope = "group",
                           .resource = "cpus",
                           .most = LAB_CPUS},
            ALWAYS);
    for (int64_t i = 0, at = 0; i < RANDOM_JOBS; i++, at += g_rand_int_range(chance, 0, 200))
        add_random_job(trial, chance, at);
    g_rand_free(chance);
    return trial;
}

static const struct order *order_of(const struct trial *trial, const struct piece *piece)
{
    return &trial->workload.catalogue->orders
                .items[trial->workload.jobs.items[piece->start.job].order];
}

static const struct demand *demand_of(const struct trial *trial, const struct piece *piece)
{
    return &trial->workload.catalogue->demands.items[order_of(trial, piece)->demand];
}

static const struct owner *owner_of(const struct trial *trial, const struct piece *piece)
{
    return &trial->workload.catalogue->owners.items[order_of(trial, piece)->owner];
}

static bool runs_at(const struct piece *piece, int64_t time)
{
    return piece->start.time <= time && time < piece->start.time + piece->start.length_s;
}

static void audit_node(const struct trial *trial, const struct piece *started, int32_t number)
{
    const struct site_node *node = trial->setup->nodes.items[number];
    int64_t cpus = 0, mem_bytes = 0, gpus = 0, a100s = 0, v100s = 0, now = started->start.time;

    VECTOR_EACH (outage, node->outages)
        assert_false(outage->from <= now && now < outage->until);
    assert_true(!node->account || text_equal(node->account, owner_of(trial, started)->account));
    VECTOR_EACH (piece, trial->pieces) {
        const struct demand *demand = demand_of(trial, piece);

        for (size_t i = 0; runs_at(piece, now) && i < piece->start.node_count; i++) {
            if (piece->nodes[i] != number)
                continue;
            cpus += demand->cpus / demand->nodes;
            mem_bytes += demand->mem_bytes / demand->nodes;
            gpus += demand->gpus / demand->nodes;
            a100s += text_equal(demand->gpu_type, "a100") * demand->gpus / demand->nodes;
            v100s += text_equal(demand->gpu_type, "v100") * demand->gpus / demand->nodes;
        }
    }
    assert_true(cpus <= node->node.cpus && mem_bytes <= node->node.mem_bytes &&
                gpus <= node->node.gpus);
    assert_true(a100s <= gpu_set_count(&node->node.gpu_types, "a100"));
    assert_true(v100s <= gpu_set_count(&node->node.gpu_types, "v100"));
}

static void audit_caps(const struct trial *trial, int64_t now)
{
    int64_t user_gpus[USERS] = {0}, lab_cpus = 0, tasks = 0;
    uint64_t narrow_nodes = 0;

    VECTOR_EACH (piece, trial->pieces) {
        const struct owner *owner = owner_of(trial, piece);
        bool is_narrow = text_equal(owner->qos, "narrow");

        if (!runs_at(piece, now))
            continue;
        user_gpus[*owner->user - 'a'] += is_narrow ? 0 : demand_of(trial, piece)->gpus;
        assert_true(user_gpus[*owner->user - 'a'] <= USER_GPUS);
        lab_cpus += text_equal(owner->account, "team") ? demand_of(trial, piece)->cpus : 0;
        tasks += order_of(trial, piece)->throttle > 0;
        for (size_t i = 0; is_narrow && i < piece->start.node_count; i++)
            narrow_nodes |= (uint64_t)1 << piece->nodes[i];
    }
    assert_true(lab_cpus <= LAB_CPUS && tasks <= THROTTLE &&
                __builtin_popcountll(narrow_nodes) <= QOS_NODES);
}

static void audit(const struct trial *trial)
{
    int64_t done_s[RANDOM_JOBS] = {0}, ended[RANDOM_JOBS] = {0}, pieces[RANDOM_JOBS] = {0};

    VECTOR_EACH (piece, trial->pieces) {
        int32_t job = piece->start.job;
        int64_t ready = pieces[job]++ ? ended[job] : trial->workload.jobs.items[job].arrival;

        assert_true(piece->start.wait_s >= 0 && piece->start.time == ready + piece->start.wait_s);
        assert_int_equal(piece->start.node_count, demand_of(trial, piece)->nodes);
        assert_true(piece->start.node_count == 1 || piece->nodes[0] != piece->nodes[1]);
        done_s[job] += piece->start.length_s;
        ended[job] = piece->start.time + piece->start.length_s;
        for (size_t i = 0; i < piece->start.node_count; i++)
            audit_node(trial, piece, piece->nodes[i]);
        audit_caps(trial, piece->start.time);
    }
    for (int job = 0; job < RANDOM_JOBS; job++) {
        const struct work *work = &trial->workload.jobs.items[job];
        int32_t limit_s = trial->workload.catalogue->orders.items[work->order].limit_s;

        assert_int_equal(done_s[job], work->length_s);
        assert_int_equal(pieces[job], work->length_s > limit_s ? 2 : 1);
    }
}

TEST(every_job_runs_once_and_no_node_or_cap_is_exceeded)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct trial *trial = random_trial(seed);

        run(trial, seed % 3 ? &replay_fair_share : &replay_easy, 0);
        audit(trial);
    }
}

TEST(no_change_gives_no_difference)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct trial *first = random_trial(seed), *second = random_trial(seed);

        /* Neither a cap that never binds nor a node that suits no job is a change. */
        add_cap(
            second,
            (struct limit){
                .holder = "user", .name = "a", .scope = "user", .resource = "jobs", .most = 999},
            ALWAYS);
        add_node(second, 16, 4, 4)->node.mem_bytes = 1;
        run(first, &replay_fair_share, seed % 2);
        run(second, &replay_fair_share, seed % 2);
        assert_int_equal(first->pieces.count, second->pieces.count);
        for (size_t i = 0; i < first->pieces.count; i++) {
            assert_int_equal(first->pieces.items[i].start.job, second->pieces.items[i].start.job);
            assert_int_equal(first->pieces.items[i].start.time, second->pieces.items[i].start.time);
        }
    }
}

UNIT_MAIN(UNIT_TEST(a_job_passes_the_head_only_if_it_does_not_delay_it),
          UNIT_TEST(who_has_used_less_goes_first), UNIT_TEST(outages_and_caps_hold_for_their_time),
          UNIT_TEST(a_closure_takes_two_users_who_wait_while_nothing_runs),
          UNIT_TEST(a_curfew_is_found_only_where_there_is_one),
          UNIT_TEST(every_job_runs_once_and_no_node_or_cap_is_exceeded),
          UNIT_TEST(no_change_gives_no_difference))
