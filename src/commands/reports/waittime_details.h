/* What waits went on, and how they changed. Both read the table `waits` of waittime_jobs.sql. */
#pragma once

#include "request/report.h"

/* BY is the choice of --by; with CPU the jobs are those without GPUs. */
int waittime_add_causes(struct document *doc, struct history *history, const char *by, bool cpu,
                        struct error *err);
int waittime_add_trend(struct document *doc, struct history *history, struct error *err);
