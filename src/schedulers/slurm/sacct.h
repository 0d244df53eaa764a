/* Slurm's accounting records, live or from a saved dump. */
#pragma once

#include "schedulers/feed.h"

extern const struct feed slurm_feed;

/* Reads the text of sacct: delimited or of fixed width, with any columns. Returns 1; or 0, with
 * nothing taken from the input, if it has no such header and READING names no fields; or -1. */
int sacct_read(struct input *input, const struct reading *reading, struct run_sink *sink,
               struct error *err);
/* The same for sacct --json, from 21.08 on. */
int sacct_read_json(struct input *input, const struct reading *reading, struct run_sink *sink,
                    struct error *err);
