/* The calls that tell a Slurm site's rules. None has to succeed: what is missing gets a note. */
#pragma once

#include "schedulers/scheduler.h"

enum { POLICY_CALLS = 6 };

struct policy_calls {
    unsigned parts;
    struct call config, partitions, qos, associations, users, quotas;
};

/* Puts the calls that PARTS need into CALLS, to be run beside others, and returns their number. */
size_t policy_calls_plan(struct policy_calls *plan, unsigned parts,
                         struct call *calls[POLICY_CALLS]);
/* Once they have run. Adds to snapshot->parts. */
int policy_calls_read(struct policy_calls *plan, struct runner *runner, struct snapshot *snapshot,
                      struct error *err);
