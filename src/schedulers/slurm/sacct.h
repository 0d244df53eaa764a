/* Slurm's accounting records, live or from a saved dump. */
#pragma once

#include "schedulers/feed.h"

#include <stdio.h>

extern const struct feed slurm_feed;

/* Reads the output of sacct -P or -p, with a header. */
int sacct_read(FILE *input, struct run_sink *sink, struct error *err);
