/* A dump that stops without a line break may have been cut short within its last value. */
#pragma once

#include "schedulers/feed.h"
#include "schedulers/slurm/sacct_fields.h"

enum sacct_ending {
    ENDING_WHOLE, /* as far as anything shows */
    ENDING_CUT,
    ENDING_CUT_ELAPSED, /* which the row's start and end give too */
};

/* Judges FIELD, the last of the last ROW. EARLIER is its value in a row before, or "". */
enum sacct_ending sacct_ending_of(struct arena *arena, const struct reading *reading,
                                  const struct sacct_row *row, enum sacct_field field,
                                  const char *earlier);
