#pragma once

#include "request/command.h"

extern const struct command cancel_command;
