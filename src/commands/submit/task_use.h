/* The GPU use of a batch's running tasks. */
#pragma once

#include "commands/submit/status.h"

/* Adds the columns of use to TASKS, whose column `id` names them. */
void task_use_add(struct request *request, struct document *doc, const struct batch_status *status,
                  struct table *tasks);
