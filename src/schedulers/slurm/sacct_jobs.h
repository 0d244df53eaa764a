/* Brings the rows of jobs and of their steps together, and sends each job on as a run. */
#pragma once

#include "schedulers/feed.h"
#include "schedulers/slurm/sacct_fields.h"

struct sacct_jobs;

/* It lives as long as the arena. */
struct sacct_jobs *sacct_jobs_create(struct arena *arena, const struct reading *reading,
                                     struct run_sink *sink);
/* Where the text of the next row must be. Ask again for each row. */
struct arena *sacct_jobs_arena(struct sacct_jobs *jobs);
/* A row that cannot be read goes to the sink as RECORD. */
int sacct_jobs_add(struct sacct_jobs *jobs, const struct sacct_row *row, int64_t line,
                   const char *record, struct error *err);
/* Counts text that was put into that arena, so that rows which are no jobs cannot fill memory. */
int sacct_jobs_spend(struct sacct_jobs *jobs, size_t bytes, struct error *err);
/* Takes note of a RECORD that cannot be read. If it is a step, its job's use is not whole. */
void sacct_jobs_lose(struct sacct_jobs *jobs, const char *record);
/* Sends what is left. Steps without any job are an error. */
int sacct_jobs_finish(struct sacct_jobs *jobs, struct error *err);
