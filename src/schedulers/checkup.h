/* What can be measured on a cluster, and which of the scheduler's settings would change that. */
#pragma once

#include "schedulers/scheduler.h"

enum verdict { VERDICT_OK, VERDICT_MISSING, VERDICT_UNKNOWN, VERDICT_WARNING, VERDICT_FAILED };

struct finding {
    const char *check;
    enum verdict verdict;
    const char *detail;
    const char *remedy; /* NULL if there is none, or no need for one */
};

struct checkup {
    struct arena *arena;
    VECTOR(struct finding) findings;
};

void checkup_add(struct checkup *checkup, const char *check, enum verdict verdict,
                 const char *detail, const char *remedy);
/* SNAPSHOT was read with SNAPSHOT_ALL. */
int checkup_scheduler(struct checkup *checkup, const struct scheduler *scheduler,
                      struct runner *runner, const struct snapshot *snapshot, struct error *err);
