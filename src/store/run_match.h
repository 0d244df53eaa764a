/* When two records are of one run, and what they say together. docs/store.md has the rules. */
#pragma once

#include "model/run.h"

/* Whether both are known and differ, by more than what sacct cuts off or a spreadsheet drops. */
bool texts_differ(const char *a, const char *b);
bool times_differ(int64_t a, int64_t b);

/* Whether the record stands for the waiting, or cancelled, rest of an array. */
bool run_is_range(const struct run *run);
/* For two records that share an id or a source id, or are ranges of one array. */
bool runs_are_same(const struct run *a, const struct run *b);
/* Whether TASK is one of those that RANGE was still waiting for. */
bool range_has_task(const struct run *range, const struct run *task);
/* All that the two know. It borrows from both. */
struct run runs_combine(const struct run *older, const struct run *newer);
