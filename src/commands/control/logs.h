#pragma once

#include "request/command.h"

/* For the full-screen view: the end of a job's output, as a document. */
extern const struct command log_page_command;
