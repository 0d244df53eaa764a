/* What the shape of a job's timelines shows, in words. */
#pragma once

#include "model/samples.h"

/* Whole sentences, the gravest first. RUN gives what the job held, and whether it has ended. */
text_list timeline_verdicts(struct arena *arena, const struct run *run,
                            const struct job_samples *samples);
/* The job's share of the node: the source's figure, or else an even share of RUN's. */
int64_t timeline_node_cpus(const struct run *run, const struct node_series *node);
int64_t timeline_node_mem_bytes(const struct run *run, const struct node_series *node);
/* "0", or "gpu01:0" where the job has several nodes. */
const char *timeline_gpu_name(struct arena *arena, const struct job_samples *samples,
                              const struct node_series *node, const struct gpu_series *gpu);
