/* A dump that is truncated to a span of time, as by sacct -T, has only a piece of each run that
 * crosses its edge, and nothing in the record says so. */
#pragma once

#include "model/run.h"

/* For two records of one id and submission: whether they are different pieces of one run, or a
 * piece and the whole. */
bool runs_are_pieces(const struct run *a, const struct run *b);
/* Of two such, whether A tells more of how the run ended. */
bool piece_ends_later(const struct run *a, const struct run *b);
/* Stretches RUN, which has the times of the piece that ends later, over the piece OTHER too. */
void pieces_join(struct run *run, const struct run *other);
/* Whether a dump's edge may have cut it, so that it really ran for longer. */
bool run_may_be_piece(const struct run *run);
