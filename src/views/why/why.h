/* For the front ends that ask why a job waits. */
#pragma once

#include "views/command.h"

extern const struct command why_command;
