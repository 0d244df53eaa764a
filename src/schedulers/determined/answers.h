/* The master's answers, turned into nodes and jobs. A slot is a GPU, or all the cores of an agent
 * that has none. */
#pragma once

#include "base/json.h"
#include "model/snapshot.h"
#include "schedulers/determined/queue.h"

/* The owner and the name of a job that the caller may not see. */
#define DETERMINED_HIDDEN "(hidden)"

/* From /api/v1/agents. */
void determined_add_nodes(struct arena *arena, json_t *agents, struct snapshot *snapshot);
/* Where each job runs, by its entity id; from /api/v1/tasks, which may be NULL. */
struct map determined_placements(struct arena *arena, json_t *tasks);
/* Once the nodes are added. POOL is the queue's entry in /api/v1/resource-pools. */
int determined_add_jobs(struct arena *arena, const json_t *pool, const struct pool_queue *queue,
                        const struct map *placements, struct snapshot *snapshot, struct error *err);
