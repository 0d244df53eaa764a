/* Harm: how much of the flagged runs' time fell while other people waited for their kind of GPU. */
#pragma once

#include "query/history.h"

struct harm_question {
    bool wanted;        /* false leaves all harm unknown */
    int64_t min_wait_s; /* waits up to this length are the scheduler's own pace */
};

/* Reads the table flagged_runs, and makes contention(run, share) and blocked(user, rule, people),
 * where a rule of NULL stands for all. The history must show everybody's runs; the end of its
 * window is left open. *KNOWN_HARM is false, and both tables are empty, if it cannot tell who
 * waited. */
int harm_estimate(struct history *history, const struct harm_question *question, bool *known_harm,
                  struct error *err);
