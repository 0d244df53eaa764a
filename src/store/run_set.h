/* Runs in memory, each once. */
#pragma once

#include "base/map.h"
#include "model/run.h"

typedef VECTOR(struct run *) run_list;

/* All zeros but the arena is an empty set. A run that was dropped has `tasks` 0. */
struct run_set {
    struct arena *arena;
    run_list runs;
    struct map by_id, by_minute;
    run_list waiting_ranges;
    bool has_repeated_hour;
};

enum { MOST_NAMESAKES = 24 };

struct namesakes {
    size_t count;
    struct run *items[MOST_NAMESAKES + 1]; /* with room for one more */
};

/* Adds a copy, or combines it with an earlier record of the same run. */
void run_set_add(struct run_set *set, const struct run *run);
/* The set's record of the same run, or NULL. */
struct run *run_set_find(const struct run_set *set, const struct run *run);
/* The first few of the set's runs that share an id with RUN. */
struct namesakes run_set_namesakes(const struct run_set *set, const struct run *run);
/* Takes the tasks that have records of their own off the waiting RANGES, and returns whether any
 * range changed. MORE_TASKS may be NULL. */
bool ranges_trim(const run_list *ranges, const run_list *tasks, const run_list *more_tasks);
/* The runs that were not dropped, in the order of their submission; undated ones come first. */
run_list run_list_ordered(struct arena *arena, const run_list *runs);
