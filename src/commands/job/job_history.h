/* The list of past jobs, with what they used. */
#pragma once

#include "request/command.h"

/* Whether the request names a window, a history, or a state that only finished jobs have. */
bool job_history_is_meant(const struct request *request);
int job_history_build(struct request *request, struct document *doc, struct error *err);
