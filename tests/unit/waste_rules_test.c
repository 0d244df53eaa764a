/* Every rule just inside and just outside each of its default thresholds, and on missing data. Each
 * case is a user of its own in one history, so the rules run once. */
#include "unit.h"

#include "assess/waste/findings.h"
#include "base/asset.h"
#include "base/text.h"
#include "engine/loader.h"
#include "model/run.h"
#include "request/waste_rules.h"
#include "store/schema.h"
#include "store/shapes.h"

#include <math.h>
#include <string.h>

enum { NOW = 1800000000, FLAGGED = 1, SPARED = 0, LONG_AGO_DAYS = 400 };

/* Jobs that are alike. What is left 0 is one completed batch job of 100 hours on one core of one
 * node, of which nothing was measured. */
struct jobs {
    int count, days_ago;
    double hours, limit_h;
    int nodes, cpus, req_cpus, gpus;
    double mem_gib;
    const char *state, *kind, *partition, *type, *cpu_source;
    /* Measurements, as text so that "0" differs from none. */
    const char *busy, *used_gib, *gpu_pct, *gpu_gib, *each_gpu_pct, *each_node_busy;
};

struct trial {
    const char *rule;
    bool flagged;
    struct jobs jobs[2];
};

#define IDLE .gpus = 1, .gpu_gib = "0"
#define SESSION .kind = "interactive"
#define A100 .gpus = 1, .type = "a100"
#define QUAD .partition = "quad", .type = "a100"

/* The partition "quad" has nodes of 4 A100s, 32 cores and 400 GiB; "cpu" has 64 cores and 256 GiB;
 * the smallest GPU is a V100 of 16 GiB. */
static const struct trial trials[] = {
    {"never-used-gpu", FLAGGED, {{4, .hours = 1.01, IDLE}}},
    {"never-used-gpu", FLAGGED, {{4, .hours = 2, IDLE, .state = "TIMEOUT"}}},
    {"never-used-gpu", SPARED, {{4, .hours = 1, IDLE}}},
    {"never-used-gpu", SPARED, {{3, IDLE}}},
    {"never-used-gpu", SPARED, {{3, IDLE}, {1, IDLE, .state = "CANCELLED"}}},
    {"never-used-gpu", SPARED, {{3, IDLE}, {1, IDLE, .hours = 600.0 / 3600}}},
    {"never-used-gpu", FLAGGED, {{3, IDLE}, {1, IDLE, .hours = 601.0 / 3600}}},
    {"never-used-gpu", SPARED, {{3, IDLE}, {1, .days_ago = LONG_AGO_DAYS, IDLE}}},
    {"never-used-gpu", SPARED, {{3, IDLE}, {9, .gpus = 1}}},
    {"never-used-gpu",
     SPARED,
     {{9, IDLE}, {1, .days_ago = LONG_AGO_DAYS, .gpus = 1, .gpu_gib = "1"}}},
    {"never-used-gpu", SPARED, {{9, IDLE}, {1, .hours = 0.01, .gpus = 1, .gpu_pct = "3"}}},
    {"never-used-gpu", SPARED, {{9, IDLE}, {1, .gpus = 1, .gpu_gib = "1", .state = "FAILED"}}},

    {"low-gpu-memory", FLAGGED, {{3, A100, .gpu_gib = "7.99"}}},
    {"low-gpu-memory", SPARED, {{3, A100, .gpu_gib = "8"}}},
    {"low-gpu-memory", SPARED, {{2, A100, .gpu_gib = "1"}}},
    {"low-gpu-memory",
     SPARED,
     {{2, A100, .gpu_gib = "1"}, {1, A100, .gpu_gib = "1", .state = "FAILED"}}},
    {"low-gpu-memory", FLAGGED, {{3, .gpus = 1, .type = "v100", .gpu_gib = "1.59"}}},
    {"low-gpu-memory", SPARED, {{3, .gpus = 1, .type = "v100", .gpu_gib = "1.61"}}},
    {"low-gpu-memory", FLAGGED, {{3, .gpus = 2, .type = "v100", .gpu_gib = "3.1"}}},
    {"low-gpu-memory", SPARED, {{3, .gpus = 1, .type = "mystery", .gpu_gib = "0.1"}}},
    {"low-gpu-memory", SPARED, {{3, A100}}},

    {"idle-interactive", FLAGGED, {{1, SESSION, A100, .gpu_pct = "1.9"}}},
    {"idle-interactive", SPARED, {{1, SESSION, A100, .gpu_pct = "2"}}},
    {"idle-interactive", SPARED, {{1, SESSION, IDLE, .busy = "0.25"}}},
    {"idle-interactive", FLAGGED, {{1, SESSION, .cpus = 2, .busy = "0.24"}}},
    {"idle-interactive", SPARED, {{1, SESSION, .cpus = 2, .busy = "0.25"}}},
    {"idle-interactive", SPARED, {{1, SESSION, .busy = "0.01"}}},
    {"idle-interactive", FLAGGED, {{4, SESSION, IDLE, .hours = 2}}},
    {"idle-interactive", SPARED, {{9, SESSION, IDLE, .hours = 1.99}}},
    {"idle-interactive", SPARED, {{1, SESSION, IDLE, .hours = 7.99}}},
    {"idle-interactive", SPARED, {{1, SESSION, A100, .cpus = 8, .busy = "0.01"}}},
    {"idle-interactive", SPARED, {{1, IDLE}}},

    {"unused-nodes", FLAGGED, {{1, .nodes = 2, .cpus = 2, .each_node_busy = "1,0.009"}}},
    {"unused-nodes", SPARED, {{1, .nodes = 2, .cpus = 2, .each_node_busy = "1,0.011"}}},
    {"unused-nodes", SPARED, {{1, .hours = 99, .nodes = 2, .cpus = 2, .each_node_busy = "1,0"}}},
    {"unused-nodes", SPARED, {{1, .nodes = 2, .cpus = 2, .each_node_busy = "1,?"}}},

    {"idle-gpus", FLAGGED, {{1, .hours = 8, .gpus = 2, .each_gpu_pct = "90,0.9"}}},
    {"idle-gpus", SPARED, {{1, .hours = 8, .gpus = 2, .each_gpu_pct = "90,1"}}},
    {"idle-gpus", SPARED, {{1, .hours = 7.9, .gpus = 2, .each_gpu_pct = "90,0"}}},
    {"idle-gpus", SPARED, {{20, .hours = 0.49, .gpus = 2, .each_gpu_pct = "90,0"}}},
    {"idle-gpus", SPARED, {{1, .gpus = 2, .each_gpu_pct = "0,0"}}},
    {"idle-gpus", SPARED, {{1, .gpus = 2, .each_gpu_pct = "90,?"}}},

    {"oversized-gpu", FLAGGED, {{1, .hours = 24, A100, .gpu_pct = "19.9", .gpu_gib = "9.9"}}},
    {"oversized-gpu", SPARED, {{1, .hours = 23.9, A100, .gpu_pct = "5", .gpu_gib = "5"}}},
    {"oversized-gpu", SPARED, {{1, A100, .gpu_pct = "20", .gpu_gib = "5"}}},
    {"oversized-gpu", SPARED, {{1, A100, .gpu_pct = "5", .gpu_gib = "10"}}},
    {"oversized-gpu",
     FLAGGED,
     {{1, .gpus = 1, .type = "a100_40gb", .gpu_pct = "5", .gpu_gib = "5"}}},
    {"oversized-gpu",
     SPARED,
     {{1, .gpus = 1, .type = "v100_32gb", .gpu_pct = "5", .gpu_gib = "5"}}},
    {"oversized-gpu", SPARED, {{1, A100, .gpu_gib = "5"}}},

    {"low-gpu-utilization", FLAGGED, {{1, A100, .gpu_pct = "24.9", .gpu_gib = "55.9"}}},
    {"low-gpu-utilization", SPARED, {{1, A100, .gpu_pct = "25", .gpu_gib = "5"}}},
    {"low-gpu-utilization", SPARED, {{1, A100, .gpu_pct = "1", .gpu_gib = "56"}}},
    {"low-gpu-utilization", FLAGGED, {{1, .hours = 24, IDLE, .gpu_pct = "0"}}},
    {"low-gpu-utilization", SPARED, {{1, .hours = 23.9, IDLE, .gpu_pct = "0"}}},
    {"low-gpu-utilization", SPARED, {{1, IDLE, .gpu_pct = "0", .state = "RUNNING"}}},
    {"low-gpu-utilization", SPARED, {{1, IDLE, .gpu_pct = "0", .state = "NODE_FAIL"}}},
    {"low-gpu-utilization", SPARED, {{1, A100, .gpu_pct = "1"}}},
    {"low-gpu-utilization", SPARED, {{1, A100, .gpu_gib = "5"}}},
    {"low-gpu-utilization",
     SPARED,
     {{1, .gpus = 2, .type = "a100", .gpu_pct = "9", .gpu_gib = "5", .each_gpu_pct = "9,?"}}},

    {"cores-per-gpu", FLAGGED, {{1, .hours = 8, A100, .cpus = 19, .busy = "9.4"}}},
    {"cores-per-gpu", SPARED, {{1, .hours = 7.9, A100, .cpus = 19, .busy = "1"}}},
    {"cores-per-gpu", SPARED, {{1, A100, .cpus = 18, .busy = "1"}}},
    {"cores-per-gpu", SPARED, {{1, A100, .cpus = 19, .busy = "9.5"}}},
    {"cores-per-gpu", FLAGGED, {{1, QUAD, .gpus = 1, .cpus = 13, .busy = "1"}}},
    {"cores-per-gpu", SPARED, {{1, QUAD, .gpus = 1, .cpus = 12, .busy = "1"}}},
    {"cores-per-gpu", SPARED, {{1, A100, .cpus = 64}}},

    {"memory-per-gpu", FLAGGED, {{1, .hours = 8, A100, .mem_gib = 241, .used_gib = "120"}}},
    {"memory-per-gpu", SPARED, {{1, .hours = 7.9, A100, .mem_gib = 241, .used_gib = "1"}}},
    {"memory-per-gpu", SPARED, {{1, A100, .mem_gib = 240, .used_gib = "1"}}},
    {"memory-per-gpu", SPARED, {{1, A100, .mem_gib = 242, .used_gib = "121"}}},
    {"memory-per-gpu", FLAGGED, {{1, QUAD, .gpus = 1, .mem_gib = 151, .used_gib = "1"}}},
    {"memory-per-gpu", SPARED, {{1, QUAD, .gpus = 1, .mem_gib = 150, .used_gib = "1"}}},
    {"memory-per-gpu", SPARED, {{1, A100, .mem_gib = 500}}},

    {"gpu-fragmentation", FLAGGED, {{1, .hours = 2, QUAD, .nodes = 2, .gpus = 4}}},
    {"gpu-fragmentation", SPARED, {{1, .hours = 1.9, QUAD, .nodes = 2, .gpus = 4}}},
    {"gpu-fragmentation", SPARED, {{1, QUAD, .nodes = 2, .gpus = 5}}},
    {"gpu-fragmentation", SPARED, {{1, QUAD, .nodes = 2, .gpus = 4, .cpus = 33}}},
    {"gpu-fragmentation", SPARED, {{1, QUAD, .nodes = 2, .gpus = 4, .mem_gib = 401}}},
    {"gpu-fragmentation", SPARED, {{1, .partition = "unseen", .nodes = 2, .gpus = 2}}},
    {"gpu-fragmentation",
     FLAGGED,
     {{1, .partition = "seen", .nodes = 2, .gpus = 2}, {1, .partition = "seen", .gpus = 2}}},

    {"cpu-fragmentation",
     FLAGGED,
     {{1, .partition = "cpu", .nodes = 2, .cpus = 62, .used_gib = "204"}}},
    {"cpu-fragmentation",
     SPARED,
     {{1, .partition = "cpu", .nodes = 2, .cpus = 64, .used_gib = "1"}}},
    {"cpu-fragmentation",
     SPARED,
     {{1, .partition = "cpu", .nodes = 2, .cpus = 8, .used_gib = "205"}}},
    {"cpu-fragmentation",
     SPARED,
     {{1, .hours = 12, .partition = "cpu", .nodes = 2, .cpus = 8, .used_gib = "1"}}},
    {"cpu-fragmentation", SPARED, {{1, .partition = "cpu", .nodes = 2, .cpus = 8}}},

    {"serial-code", FLAGGED, {{1, .cpus = 2, .busy = "0.86"}}},
    {"serial-code", FLAGGED, {{1, .cpus = 2, .busy = "1.04"}}},
    {"serial-code", SPARED, {{1, .cpus = 2, .busy = "0.84"}}},
    {"serial-code", SPARED, {{1, .cpus = 2, .busy = "1.06"}}},
    {"serial-code", SPARED, {{1, .hours = 99, .cpus = 2, .busy = "1"}}},
    {"serial-code", SPARED, {{9, .cpus = 2, .req_cpus = 1, .busy = "1"}}},
    {"serial-code", SPARED, {{1, .cpus = 64}}},

    {"low-cpu-efficiency", FLAGGED, {{1, .cpus = 10, .busy = "4.99"}}},
    {"low-cpu-efficiency", SPARED, {{2, .cpus = 10, .busy = "5"}}},
    {"low-cpu-efficiency", SPARED, {{1, .hours = 99, .cpus = 10, .busy = "4.99"}}},
    {"low-cpu-efficiency", SPARED, {{1, A100, .cpus = 10, .busy = "1"}}},
    {"low-cpu-efficiency", SPARED, {{1, .cpus = 10, .busy = "0"}}},
    {"low-cpu-efficiency",
     SPARED,
     {{1, .cpus = 10, .busy = "1", .state = "TIMEOUT", .cpu_source = "sacct"}}},
    {"low-cpu-efficiency", FLAGGED, {{1, .cpus = 10, .busy = "1", .state = "TIMEOUT"}}},
    {"low-cpu-efficiency", SPARED, {{1, .cpus = 10}}},

    {"excess-memory", FLAGGED, {{1, .mem_gib = 100, .used_gib = "34.9"}}},
    {"excess-memory", SPARED, {{1, .mem_gib = 100, .used_gib = "35"}}},
    {"excess-memory", FLAGGED, {{2, .mem_gib = 33, .used_gib = "1"}}},
    {"excess-memory", SPARED, {{2, .mem_gib = 33, .used_gib = "1.1"}}},
    {"excess-memory", SPARED, {{1, .mem_gib = 50, .used_gib = "0.1"}}},
    {"excess-memory",
     SPARED,
     {{9, .mem_gib = 100, .used_gib = "1"}, {1, .mem_gib = 100, .used_gib = "90"}}},
    {"excess-memory",
     SPARED,
     {{9, .mem_gib = 100, .used_gib = "1"}, {1, .mem_gib = 100, .state = "OUT_OF_MEMORY"}}},
    {"excess-memory", SPARED, {{1, .mem_gib = 100, .used_gib = "0"}}},
    {"excess-memory", SPARED, {{1, .mem_gib = 100}}},

    {"excess-time-limit", FLAGGED, {{5, .hours = 20, .limit_h = 101}}},
    {"excess-time-limit", SPARED, {{5, .hours = 20, .limit_h = 100}}},
    {"excess-time-limit", SPARED, {{4, .hours = 30, .limit_h = 999}}},
    {"excess-time-limit", SPARED, {{5, .hours = 19, .limit_h = 999}}},
    {"excess-time-limit", FLAGGED, {{5, .hours = 1, .gpus = 2, .limit_h = 9}}},
    {"excess-time-limit", SPARED, {{5, .hours = 1, .gpus = 2, .limit_h = 8.9}}},
    {"excess-time-limit", SPARED, {{9, .hours = 20, .limit_h = 200}, {1, .limit_h = 200}}},
    {"excess-time-limit", SPARED, {{9, .hours = 20}}},
};

static double figure(const char *text)
{
    double value = NAN;

    if (text)
        real_parse(text, &value);
    return value;
}

static int64_t gib_bytes(double gib)
{
    return isnan(gib) ? UNKNOWN : llround(gib * (double)GIB);
}

static void measure(const struct jobs *jobs, struct run *run)
{
    text_list gpus = text_split(arena, jobs->each_gpu_pct, ',');
    text_list nodes = text_split(arena, jobs->each_node_busy, ',');

    run->cpu_time_s = figure(jobs->busy) * (double)run->elapsed_s;
    run->cpu_source = jobs->cpu_source;
    run->mem_used_bytes = gib_bytes(figure(jobs->used_gib));
    run->gpu_util_pct = figure(jobs->gpu_pct);
    run->gpu_mem_used_bytes = gib_bytes(figure(jobs->gpu_gib));
    VECTOR_EACH (pct, gpus)
        *VECTOR_PUSH(arena, run->gpu_use) =
            (struct gpu_use){"n", "0", figure(*pct), UNKNOWN, UNKNOWN};
    VECTOR_EACH (busy, nodes)
        *VECTOR_PUSH(arena, run->node_use) =
            (struct node_use){"n", 1, figure(*busy) * (double)run->elapsed_s, UNKNOWN, UNKNOWN};
}

typedef VECTOR(struct run *) run_list;

static void add_jobs(run_list *runs, const char *user, const struct jobs *jobs)
{
    struct run run;

    for (int i = 0; i < jobs->count; i++) {
        run_init(&run);
        run.id = run.source_id = arena_printf(arena, "%zu", runs->count + 1);
        run.user = user;
        run.account = jobs->days_ago ? "former" : "present";
        run.partition = jobs->partition ? jobs->partition : "other";
        run.state = jobs->state ? jobs->state : "COMPLETED";
        run.kind = jobs->kind ? jobs->kind : "batch";
        run.submit_time = run.start_time = NOW - (10 + jobs->days_ago) * DAY_S;
        run.elapsed_s = llround((jobs->hours > 0 ? jobs->hours : 100) * 3600);
        run.end_time = run.start_time + run.elapsed_s;
        run.time_limit_s = jobs->limit_h > 0 ? llround(jobs->limit_h * 3600) : UNKNOWN;
        run.nodes = jobs->nodes ? jobs->nodes : 1;
        run.cpus = jobs->cpus ? jobs->cpus : 1;
        run.req_cpus = jobs->req_cpus ? jobs->req_cpus : run.cpus;
        run.mem_bytes = jobs->mem_gib > 0 ? gib_bytes(jobs->mem_gib) : GIB;
        run.gpus = jobs->gpus;
        run.gpu_type = jobs->type;
        measure(jobs, &run);
        *VECTOR_PUSH(arena, *runs) = memcpy(ARENA_NEW(arena, struct run), &run, sizeof(run));
    }
}

static const char *user_of(const struct trial *trial)
{
    return arena_printf(arena, "case %td", trial - trials);
}

static void succeed(int rc, const struct error *err)
{
    if (rc < 0)
        fail_msg("%s", err->text);
}

static void find_waste(struct waste *waste, const struct scope *scope)
{
    static const char shapes[] =
        "node_shapes:\n"
        "  g1: {partitions: 'all,quad', cpus: 32, memory: 400G, gpus: 4, gpu_type: a100}\n"
        "  c1: {partitions: cpu, cpus: 64, memory: 256G}\n";
    const struct config_key *const keys[] = {shapes_config_keys, NULL};
    struct config *config = ARENA_NEW(arena, struct config);
    struct request request = {.arena = arena, .args = {.arena = arena}, .config = config};
    struct waste_policy *policy = ARENA_NEW(arena, struct waste_policy);
    struct history *history = ARENA_NEW(arena, struct history);
    run_list runs = {0};
    struct error err;

    *history =
        (struct history){.source = "cases", .scope = scope, .window = {NOW - 60 * DAY_S, NOW}};
    *waste = (struct waste){history, policy, NOW, .known_until = UNKNOWN, .cleared_until = UNKNOWN};
    succeed(config_parse(arena, "shapes", shapes, strlen(shapes), keys, config, &err), &err);
    succeed(database_open(arena, config, &history->database, &err), &err);
    for (const struct trial *trial = trials; trial < trials + ARRAY_LEN(trials); trial++) {
        add_jobs(&runs, user_of(trial), &trial->jobs[0]);
        add_jobs(&runs, user_of(trial), &trial->jobs[1]);
    }
    succeed(table_load(history->database, "incoming", &run_type, runs.items, runs.count, &err),
            &err);
    succeed(database_run(history->database, asset_text("query/source_table.sql"), NULL, &err),
            &err);
    succeed(history_prepare(history, config, &err), &err);
    succeed(history_select(history, &err), &err);
    succeed(request_waste_policy(&request, false, policy, &err), &err);
    succeed(waste_find(arena, waste, &err), &err);
}

static bool is_flagged(const struct table *findings, const struct trial *trial)
{
    const char *user = user_of(trial);

    for (size_t row = 0; row < table_rows(findings); row++) {
        if (text_equal(table_text(findings, row, "user"), user) &&
            text_equal(table_text(findings, row, "rule"), trial->rule))
            return true;
    }
    return false;
}

static void check_trials(const struct scope *scope)
{
    struct waste waste;
    int wrong = 0;

    find_waste(&waste, scope);
    for (const struct trial *trial = trials; trial < trials + ARRAY_LEN(trials); trial++) {
        if (is_flagged(waste.findings, trial) != trial->flagged) {
            print_error("%s, of %s, is wrongly %s\n", user_of(trial), trial->rule,
                        trial->flagged ? "spared" : "flagged");
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

TEST(rules_flag_just_what_passes_their_thresholds)
{
    check_trials(NULL);
}

TEST(jobs_that_a_viewer_cannot_see_still_clear_their_owner)
{
    struct scope scope = {.user = "pi"};

    *VECTOR_PUSH(arena, scope.accounts) = "present";
    check_trials(&scope);
}

TEST(a_viewer_sees_nobody_elses_findings)
{
    const struct scope scope = {.user = user_of(&trials[0])};
    struct waste waste;

    find_waste(&waste, &scope);
    assert_int_equal(table_rows(waste.people), 1);
    assert_string_equal(table_text(waste.people, 0, "user"), scope.user);
    assert_true(waste.known_harm);
}

TEST(every_rule_has_cases_on_both_sides)
{
    for (const struct rule *rule = built_in_rules; rule->name; rule++) {
        bool seen[2] = {false, false};

        for (size_t i = 0; i < ARRAY_LEN(trials); i++)
            seen[trials[i].flagged] |= text_equal(trials[i].rule, rule->name);
        assert_true(seen[SPARED] && seen[FLAGGED]);
    }
}

UNIT_MAIN(UNIT_TEST(rules_flag_just_what_passes_their_thresholds),
          UNIT_TEST(jobs_that_a_viewer_cannot_see_still_clear_their_owner),
          UNIT_TEST(a_viewer_sees_nobody_elses_findings),
          UNIT_TEST(every_rule_has_cases_on_both_sides))
