/* For the front ends that show who holds the GPUs. */
#pragma once

#include "request/command.h"

extern const struct command who_command;
