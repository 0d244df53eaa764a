/* Passwords and tokens. */
#pragma once

#include "base/config.h"

/* The one line of the file that the configuration's KEY names, which only its owner and group may
 * open. Leaves *SECRET as it is if KEY is not set. */
int secret_read(struct arena *arena, const struct config *config, const char *key,
                const char **secret, struct error *err);
/* A new random token, in hexadecimal digits. */
int secret_make(struct arena *arena, const char **token, struct error *err);
