/* The nodes on which jobs keep failing. */
#pragma once

#include "request/report.h"

int outcomes_add_nodes(struct document *doc, struct history *history, struct error *err);
