#include "assess/waste/lean.h"

#include <math.h>

struct lean_run {
    const char *cluster, *id;
    int64_t start_time;
    double node_share, gpu_share, cpu_share, mem_share, length_share; /* of what the run had */
    int64_t lean_limit_s;
    double gpu_hours, cpu_hours; /* wasted */
};

static const struct field lean_run_fields[] = {
    FIELD(lean_run, cluster, TEXT),         FIELD(lean_run, id, TEXT),
    FIELD(lean_run, start_time, TIME),      FIELD(lean_run, node_share, REAL),
    FIELD(lean_run, gpu_share, REAL),       FIELD(lean_run, cpu_share, REAL),
    FIELD(lean_run, mem_share, REAL),       FIELD(lean_run, length_share, REAL),
    FIELD(lean_run, lean_limit_s, INTEGER), FIELD(lean_run, gpu_hours, REAL),
    FIELD(lean_run, cpu_hours, REAL)};
static const struct record_type lean_run_type = RECORD_TYPE(lean_run);

static double share_of(double part, double whole, double if_unknown)
{
    return whole != 0 ? real_or(part / whole, if_unknown) : if_unknown;
}

/* Where a rule asks for fewer GPUs, nodes or cores, the run holds fewer for as long as before.
 * Other wasted hours, as of a GPU that mostly waited, make it shorter. Memory and the time limit
 * are those of the advice. */
static struct lean_run without_waste(const struct waste_policy *policy,
                                     const struct flagged_run *run)
{
    struct hit worst = flagged_worst(run);
    struct lean_run lean = {run->cluster,
                            run->id,
                            run->start_time,
                            .mem_share = 1,
                            .lean_limit_s = UNKNOWN,
                            .gpu_hours = real_or(worst.wasted_gpu_hours, 0),
                            .cpu_hours = real_or(worst.wasted_cpu_hours, 0)};
    double hours = (double)run->elapsed_s / HOUR_S, needed_nodes = NAN;
    double gpu_hours = run->gpus * hours, cpu_hours = real_or(run->cores, run->cpus) * hours;
    double spare_gpu_hours = 0, spare_cpu_hours = 0;

    RUN_HITS_EACH (hit, run) {
        enum job_setting setting = policy->rules.items[hit->rule].setting;

        if (setting == SETTING_NODES)
            needed_nodes = fmin(needed_nodes, hit->needed_nodes);
        if (setting == SETTING_NODES || setting == SETTING_GPUS)
            spare_gpu_hours = fmax(spare_gpu_hours, hit->wasted_gpu_hours);
        if (setting == SETTING_NODES || setting == SETTING_CORES)
            spare_cpu_hours = fmax(spare_cpu_hours, hit->wasted_cpu_hours);
        if (setting == SETTING_MEMORY)
            lean.mem_share =
                fmin(share_of((double)run->needs.mem_gib * run->nodes, run->mem_gib, 1), 1);
        if (setting == SETTING_TIME)
            lean.lean_limit_s = integer_of(run->needs.time_s);
    }
    lean.node_share = fmin(share_of(needed_nodes, run->nodes, 1), 1);
    lean.gpu_share = 1 - share_of(spare_gpu_hours, gpu_hours, 0);
    lean.cpu_share = 1 - share_of(spare_cpu_hours, cpu_hours, 0);
    lean.length_share =
        1 - (gpu_hours > 0
                 ? share_of(lean.gpu_hours - spare_gpu_hours, gpu_hours - spare_gpu_hours, 0)
                 : share_of(lean.cpu_hours - spare_cpu_hours, cpu_hours - spare_cpu_hours, 0));
    return lean;
}

int waste_make_lean_runs(const struct waste *waste, struct error *err)
{
    struct arena *arena = arena_create();
    VECTOR(struct lean_run *) rows = {0};
    int rc;

    VECTOR_EACH (person, waste->judged_people) {
        PERSON_RUNS_EACH (run, *person) {
            struct lean_run *row = *VECTOR_PUSH(arena, rows) = ARENA_NEW(arena, struct lean_run);

            *row = without_waste(waste->policy, run);
        }
    }
    rc = table_load(waste->history->database, "lean_parts", &lean_run_type, rows.items, rows.count,
                    err);
    arena_destroy(arena);
    return rc < 0 ? -1 : history_fill(waste->history, "assess/waste/lean.sql", NULL, NULL, err);
}
