/* Turns a job's samples into the figures that its run is stored with. */
#pragma once

#include "model/samples.h"

enum samples_taken { TAKEN_NOTHING, TAKEN_PART, TAKEN_WHOLE };

/* Gives RUN each kind of figure, with its source and cover, unless what it has covers more. */
enum samples_taken run_take_samples(struct arena *arena, struct run *run,
                                    const struct job_samples *samples);
