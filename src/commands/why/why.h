/* For the front ends that ask why a job waits. */
#pragma once

#include "request/command.h"

extern const struct command why_command;
