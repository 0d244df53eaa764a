/* Every command and every configuration key. */
#pragma once

#include "request/command.h"

/* Both end in NULL. */
extern const struct command *const commands[];
const struct config_key *const *config_key_tables(struct arena *arena);
