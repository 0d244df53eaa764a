/* Whose jobs sacct shows the caller. */
#pragma once

#include "schedulers/runner.h"

/* As feed_session's view. CONFIG is the output of scontrol show config, which may be empty. */
const char *sacct_view(struct runner *runner, const char *config);
