#include "assess/sizing.h"

#include "base/text.h"
#include "store/run_pieces.h"

#include <math.h>
#include <sys/param.h>

/* Room above a measured peak and a measured time; and the growth of what a job ran out of. */
#define HEADROOM 1.25
#define TIME_HEADROOM 1.5
#define GROWTH 2.0
/* The driver's memory, and that of a context which a library opens on every card. */
#define LEFT_ALONE_GPU_BYTES (2 * GIB)
/* Use is sampled, commonly every 30 seconds. */
#define SHORTEST_MEASURED_S MINUTE_S

static int64_t rounded_up(int64_t amount, double factor, int64_t step)
{
    return amount > 0 ? (int64_t)ceil(fmin((double)amount * factor, 1e18) / (double)step) * step
                      : UNKNOWN;
}

bool is_idle_session(const struct run *run, const struct evidence *evidence)
{
    if (run_is_interactive(run) != TRUTH_YES)
        return false;
    if (run->gpus <= 0)
        return run->gpus == 0 && evidence->busy_cores < IDLE_SESSION_CORES;
    return (evidence->gpu_pct < IDLE_SESSION_GPU_PCT || evidence->gpus_touched == TRUTH_NO) &&
           !(evidence->busy_cores >= IDLE_SESSION_CORES);
}

static int64_t time_for(const struct run *run, const struct evidence *evidence, bool ran_through)
{
    int64_t elapsed_s = known(run->elapsed_s) ? MAX(run->elapsed_s, 1) : UNKNOWN;

    if (elapsed_s > HOUR_S && is_idle_session(run, evidence))
        return HOUR_S;
    if (text_equal(run->state, "TIMEOUT"))
        return rounded_up(run->time_limit_s > 0 ? run->time_limit_s : elapsed_s, GROWTH, MINUTE_S);
    if (!ran_through || run_may_be_piece(run))
        return UNKNOWN;
    if (run_times_disagree(run)) /* the longer reading is the safe one */
        elapsed_s = MAX(elapsed_s, known_sum(run->end_time, -run->start_time));
    return rounded_up(elapsed_s, TIME_HEADROOM,
                      (double)elapsed_s * TIME_HEADROOM > 4 * HOUR_S ? HOUR_S : 15 * MINUTE_S);
}

/* Without the little that shows on a card that was left alone. */
static int64_t held_gpu_bytes(const struct run *run, const struct evidence *evidence)
{
    int64_t bytes = evidence->gpu_mem_used_bytes;

    VECTOR_EACH (gpu, run->gpu_use) {
        if (gpu->util_pct < IDLE_GPU_PCT && gpu->mem_used_bytes > 0 &&
            gpu->mem_used_bytes < LEFT_ALONE_GPU_BYTES)
            bytes -= gpu->mem_used_bytes;
    }
    return bytes;
}

static void size_gpus(const struct run *run, const struct evidence *evidence, struct size *size)
{
    int64_t card_bytes = run->gpu_mem_bytes > 0 ? run->gpu_mem_bytes / run->gpus : INT64_MAX;

    if (evidence->gpus_touched != TRUTH_YES) {
        size->gpus = evidence->gpus_touched == TRUTH_NO ? 0 : UNKNOWN;
        return;
    }
    size->gpus = MAX(run->gpus - known_or(evidence->idle_gpus, 0), 1);
    /* A GPU that hardly computes may still hold a part of the model, which must go somewhere. */
    if (evidence->gpu_mem_used_bytes > 0 && card_bytes > 0)
        size->gpus =
            MIN(MAX(size->gpus, (held_gpu_bytes(run, evidence) - 1) / card_bytes + 1), run->gpus);
    /* Headroom must not rule out the very card that it ran on. */
    size->gpu_mem_bytes = MIN(rounded_up(evidence->fullest_gpu_bytes, HEADROOM, GIB), card_bytes);
}

struct size size_for(const struct run *run, const struct evidence *evidence)
{
    /* What a job used before it broke off says little about what it needs. */
    bool ran_through =
        !run->state || text_equal(run->state, "COMPLETED") || text_equal(run->state, "TIMEOUT");
    struct size size = {UNKNOWN, UNKNOWN, MAX(run->nodes, 1),
                        UNKNOWN, UNKNOWN, time_for(run, evidence, ran_through)};
    double busy;

    if (text_equal(run->state, "OUT_OF_MEMORY"))
        size.mem_bytes =
            rounded_up(MAX(run->mem_bytes / size.tasks, evidence->fullest_node_bytes), GROWTH, GIB);
    if (!ran_through || known_or(run->elapsed_s, INT64_MAX) < SHORTEST_MEASURED_S)
        return size;
    size.mem_bytes = rounded_up(evidence->fullest_node_bytes, HEADROOM, GIB);
    /* It got through with what it had, so a generous estimate is no reason to ask for more. */
    if (evidence->mem_is_upper_bound && run->mem_bytes > 0)
        size.mem_bytes = MIN(size.mem_bytes, rounded_up(run->mem_bytes / size.tasks, 1, GIB));
    VECTOR_EACH (step, run->steps)
        size.tasks = MAX(size.tasks, step->tasks);
    busy = evidence->busy_cores / (double)size.tasks;
    if (!isnan(busy))
        size.cores = busy <= SERIAL_CORES ? 1 : (int64_t)fmin(ceil(busy * HEADROOM), INT32_MAX);
    if (run->gpus > 0)
        size_gpus(run, evidence, &size);
    return size;
}
