/* How a job ended according to its batch, whose logs say what accounting may not. */
#pragma once

#include "model/run.h"
#include "request/command.h"

/* If RUN is a task of one of the caller's batches and ran out of memory or time, gives it that
 * state, and the limits and the peak where it lacks them. */
void task_ending_apply(struct request *request, struct run *run);
