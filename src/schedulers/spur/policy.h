/* A Spur site's rules. None of the calls has to succeed: what is missing gets a note. */
#pragma once

#include "schedulers/scheduler.h"

/* Reads those of PARTS that are rules, and adds them to snapshot->parts. RELEASE is 11 for 0.11. */
int spur_read_policy(struct runner *runner, unsigned parts, int64_t release,
                     struct snapshot *snapshot, struct error *err);
