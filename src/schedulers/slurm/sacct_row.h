/* What the fields of a job's record in sacct mean. */
#pragma once

#include "schedulers/feed.h"
#include "schedulers/slurm/sacct_fields.h"

/* The id as users know it, if the row has that; else the raw one. Never NULL. */
const char *sacct_row_id(const struct sacct_row *row);
/* What follows the dot in a step's id, or NULL for a job. */
const char *sacct_row_step(const struct sacct_row *row);
/* All but what the job used. The run borrows from the row and the arena. A usage error means that
 * the whole input needs an option. */
int sacct_row_read(struct arena *arena, const struct reading *reading, const struct sacct_row *row,
                   struct run *run, struct error *err);

enum { SACCT_PLAIN_BYTES = 32 };

/* These serve steps too. */
/* A size or a duration as sacct wrote it, before a spreadsheet made "1,5G" or "1:30:00 PM" of it.
 * Returns TEXT itself, or PLAIN. */
const char *sacct_plain(const char *text, char plain[SACCT_PLAIN_BYTES]);
const char *sacct_row_state(struct arena *arena, const struct sacct_row *row);
void sacct_row_exit(const struct sacct_row *row, int64_t *code, int64_t *signal);
int sacct_row_time(const struct reading *reading, const struct sacct_row *row,
                   enum sacct_field field, struct moments *time, struct error *err);
int sacct_row_elapsed(const struct sacct_row *row, int64_t *elapsed_s, struct error *err);
int sacct_row_count(const struct sacct_row *row, enum sacct_field field, int64_t *count,
                    struct error *err);
