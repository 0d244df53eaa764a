/* The schedds of the pool, each of which keeps a history of its own. */
#pragma once

#include "schedulers/feed.h"

/* A feed's open(): finds the schedds whose history can be read whole. */
void history_sources_open(struct feed_session *session);
/* One finished call of condor_history with OPTIONS, which end in NULL, for each of them. */
int history_sources_ask(struct feed_session *session, const char *const *options,
                        struct call **calls, size_t *count, struct error *err);
/* The same of condor_q, for all users. These calls may have failed. */
int history_sources_ask_queues(struct feed_session *session, const char *const *options,
                               struct call **calls, size_t *count, struct error *err);
