/* From a request's path to its reply. */
#pragma once

#include "web/http_call.h"

/* SITE is a `const struct server_state *`. */
void routes_handle(void *server, struct http_call *call);
