/* The Standard Workload Format, in which traces of parallel machines are published. */
#pragma once

#include "import/intake.h"

/* A history_reader, which also gives the intake the nodes that the header describes. */
int swf_read(struct input *input, struct intake *intake, struct error *err);
