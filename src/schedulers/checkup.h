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

/* What one scheduler adds to a checkup. A remedy is NULL if there is none. */
struct examiner {
    const char *to_see_all, *to_count_gpus; /* remedies for hidden jobs, and for unknown GPUs */
    const char *to_get_limits;              /* NULL if it has no QoS at all */
    const struct finding *findings;         /* true however it is set up; they end in {0} */
    /* May be NULL. */
    int (*check_settings)(struct checkup *checkup, struct runner *runner,
                          const struct snapshot *snapshot, struct error *err);
};

void checkup_add(struct checkup *checkup, const char *check, enum verdict verdict,
                 const char *detail, const char *remedy);
/* Adds "ok" with IF_SO, or "missing" with IF_NOT and the remedy. */
void checkup_add_either(struct checkup *checkup, const char *check, bool holds, const char *if_so,
                        const char *if_not, const char *remedy);
/* SNAPSHOT was read with SNAPSHOT_ALL. */
int checkup_scheduler(struct checkup *checkup, const struct scheduler *scheduler,
                      struct runner *runner, const struct snapshot *snapshot, struct error *err);
