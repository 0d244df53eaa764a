/* Muster may itself run inside a job, whose variables must not reach another. */
#pragma once

#include "base/arena.h"

/* Takes out of our environment all that describes such a job, its GPUs, or a choice of cluster. */
void outer_job_forget(struct arena *arena);
