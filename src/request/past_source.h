/* Where a view gets the queue as it was: rebuilt from the history. */
#pragma once

#include "model/snapshot.h"
#include "request/command.h"

/* The jobs that ran or waited at MOMENT, and no nodes. DOC gets what the history cannot tell. */
int request_past_snapshot(struct request *request, struct document *doc, int64_t moment,
                          const struct snapshot **snapshot, struct error *err);
