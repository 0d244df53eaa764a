/* What the `muster batch` commands share. */
#pragma once

#include "commands/submit/batch_find.h"
#include "commands/submit/status.h"

#define BATCH_PARAM                                                                             \
    {                                                                                           \
        "batch", PARAM_TEXT, "BATCH", .flags = PARAM_POSITIONAL,                                \
                                      .help = "its name, id, folder or job id; else the latest" \
    }

extern const struct param_group batch_params;

/* The status of the batch that the request names. With LOCKED, nobody else can change the batch
 * until that arena is destroyed. */
int batch_open(struct request *request, struct arena *locked, struct batch_status *status,
               struct error *err);
/* The tasks of BATCH that TEXT lists, or all if it is NULL. */
int batch_pick_tasks(struct arena *arena, const struct batch *batch, const char *text,
                     task_list *tasks, struct error *err);
