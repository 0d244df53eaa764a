/* The caps during a replay, and how full each is. */
#pragma once

#include "replay/machines.h"

struct cap_use *cap_use_create(struct arena *arena, const struct setup *setup);
void cap_use_set_cap(struct cap_use *cap_use, int32_t cap, int64_t most);

enum cap_use_verdict {
    CAP_USE_OPEN,
    CAP_USE_FEW_NODES, /* a cap on nodes lets it start only on some that are already counted */
    CAP_USE_FULL,
};

enum cap_use_verdict cap_use_judge(const struct cap_use *cap_use, const struct setup_order *order);
/* Whether the caps on nodes allow NODE beside those that were CHOSEN. */
bool cap_use_allow_node(const struct cap_use *cap_use, const struct setup_order *order,
                        const number_list *chosen, int32_t node);
/* SIGN is 1 as a job starts on NODES, and -1 as it ends. */
void cap_use_charge(struct cap_use *cap_use, const struct setup_order *order,
                    const number_list *nodes, int sign);
