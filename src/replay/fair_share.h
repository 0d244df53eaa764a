/* Who has used least lately. Accounts are ranked by their use, and then the members of each. All
 * have equal shares, and use counts half after a week. */
#pragma once

#include "replay/setup.h"

struct fair_share *fair_share_create(struct arena *arena, const struct setup *setup, int64_t now);
/* From NOW on, the member holds MORE CPUs, or fewer. */
void fair_share_hold(struct fair_share *shares, int32_t member, int64_t more, int64_t now);
/* Ranks everybody anew. */
void fair_share_rank(struct fair_share *shares, int64_t now);
/* As of the last ranking: from 1 for the member who used least, down towards 0. */
double fair_share_of(const struct fair_share *shares, int32_t member);
