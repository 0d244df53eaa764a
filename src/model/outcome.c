#include "model/outcome.h"

#include "base/text.h"

#include <signal.h>
#include <sys/param.h>

/* What timeout(1) exits with, and a shell whose child was killed. */
enum { TIMEOUT_EXIT_CODE = 124, KILLED_EXIT_CODE = 128 + SIGKILL };

/* A script may outlive its killed program for long enough to pass the status on, and accounting
 * may print that status less 128. */
static bool step_was_killed(const struct run_step *step)
{
    return text_equal(step->state, "CANCELLED") || step->exit_code == KILLED_EXIT_CODE ||
           step->exit_code == SIGKILL;
}

/* A peak above the allocation proves nothing by itself, as many sites do not enforce memory. */
static bool ran_out_of_memory(const struct run *run)
{
    VECTOR_EACH (step, run->steps) {
        if (text_equal(step->state, "OUT_OF_MEMORY") ||
            (step_was_killed(step) && run->mem_bytes > 0 &&
             step->mem_used_bytes >
                 (step->tasks > 1 ? run->mem_bytes : run->mem_bytes / MAX(run->nodes, 1))))
            return true;
    }
    return false;
}

const char *outcome_of(const struct run *run)
{
    bool was_killed = run->exit_code == TIMEOUT_EXIT_CODE || run->exit_code == KILLED_EXIT_CODE;

    if (!text_equal(run->state, "FAILED"))
        return run->state;
    if (ran_out_of_memory(run))
        return "OUT_OF_MEMORY";
    return was_killed && run->time_limit_s > 0 && run->elapsed_s >= run->time_limit_s ? "TIMEOUT"
                                                                                      : run->state;
}
