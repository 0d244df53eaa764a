/* The batch that `muster batch` shows with --demo. */
#pragma once

#include "model/batch.h"
#include "request/command.h"

/* Its folder is removed with the request's arena. demo/capture/batch-queue.out is its queue. */
int demo_batch_make(struct request *request, struct batch **batch, struct error *err);
