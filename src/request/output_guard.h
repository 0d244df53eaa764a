/* No output takes the place of an input. */
#pragma once

#include "request/command.h"

/* Before the command does anything: refuses an output that is a file which the options or the
 * configuration name, or a part of the store. Inputs that turn up later are protected by
 * output_file_open(). */
int request_guard_output(const struct request *request, struct error *err);
