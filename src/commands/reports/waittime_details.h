/* The sections on what waits went on, and on how they changed. */
#pragma once

#include "commands/reports/waittime_tally.h"
#include "request/report.h"

/* BY is the choice of --by; with CPU the jobs are those without GPUs. */
int waittime_add_causes(struct document *doc, struct history *history,
                        const struct wait_tally *tally, const char *by, bool cpu,
                        struct error *err);
void waittime_add_trend(struct document *doc, const struct history *history,
                        const struct wait_tally *tally);
