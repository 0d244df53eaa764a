/* Durations as a spreadsheet saves them: ten hours become 0.41667 of a day, or 10:00, which to
 * Slurm means ten minutes. */
#pragma once

#include "schedulers/feed.h"
#include "schedulers/slurm/sacct_fields.h"

enum duration_style {
    DURATIONS_UNPROVEN,
    DURATIONS_AS_SLURM,
    DURATIONS_IN_DAYS,
    DURATIONS_IN_HOURS
};

/* What a file's rows have shown so far. Start with zeros. */
struct durations {
    enum duration_style style;
    const char *doubt; /* NULL, or a sentence on a reading that nothing proved */
};

/* Whether sacct_durations_mend() may have anything to do. */
bool sacct_durations_are_odd(const struct durations *durations, const struct sacct_row *row);
/* Rewrites the row's durations as Slurm would print them. The text is in the arena. */
void sacct_durations_mend(struct arena *arena, const struct reading *reading,
                          struct durations *durations, struct sacct_row *row);
/* From its start to its end, or UNKNOWN. */
int64_t sacct_row_span_s(const struct reading *reading, const struct sacct_row *row);
