/* The dashboard and the HTTP API, from start-up to shutdown. */
#pragma once

#include "request/command.h"

extern const struct config_key serve_config_keys[];

/* Serves the views among COMMANDS, from the sources that REQUEST names, until a signal asks it to
 * stop. Says on standard output how to reach it. */
int server_run(struct request *request, const struct command *const *commands, struct error *err);
