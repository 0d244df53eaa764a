/* From a request's path to its reply. */
#pragma once

#include "web/exchange.h"

/* SITE is a `const struct site *`. */
void routes_handle(void *site, struct exchange *exchange);
