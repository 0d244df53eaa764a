/* The job queues of all pools. */
#pragma once

#include "base/map.h"
#include "schedulers/determined/client.h"

struct pool_queue {
    const char *pool;
    VECTOR(const json_t *) jobs; /* each once; one that the caller may not see has no owner */
    bool hides_jobs;             /* an old master leaves such jobs out */
    bool unsteady;               /* it kept changing while it was read page by page */
};

/* Fills in QUEUES, whose pools are set. */
int pool_queues_read(struct determined *client, struct pool_queue *queues, size_t count,
                     struct error *err);
