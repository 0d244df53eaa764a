/* For the front ends that show who holds the GPUs. */
#pragma once

#include "views/command.h"

extern const struct command who_command;
