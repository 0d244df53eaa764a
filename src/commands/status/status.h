/* The whole cluster in one report. */
#pragma once

#include "request/command.h"

/* Reads the parameters user, nodes and gpus. */
int status_build(struct request *request, struct document *doc, struct error *err);
