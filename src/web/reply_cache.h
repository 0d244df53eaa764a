/* Recent replies, so that a crowd asking one question costs one answer. Its size is bounded. */
#pragma once

#include "web/http_call.h"

struct reply_cache;

struct reply_cache *reply_cache_create(struct arena *arena, double lifetime_s);
/* Gives the call the reply that KEY has, waiting for it if another thread is at work on it.
 * Otherwise MAKE fills it in. KEY must name all that the reply depends on, the viewer included.
 * A failure goes only to those who were waiting for it. */
void reply_cache_answer(struct reply_cache *cache, const char *key, struct http_call *call,
                        void (*make)(void *context), void *context);
