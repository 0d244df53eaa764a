/* Limits how many views are built at once, and for how long. */
#pragma once

#include "engine/database.h"

struct query_limiter;
struct query_slot;

struct query_limiter *limiter_create(struct arena *arena, size_t places);
/* Waits for a place, which is held until ARENA ends. Gives NULL at DEADLINE_S, or once the limiter
 * is closed. One USER gets at most half of the places; NULL may have them all. The
 * place is free while this thread is in an outside call, and such calls end at the deadline. */
struct query_slot *limiter_acquire(struct query_limiter *limiter, struct arena *arena,
                                   const char *user, double deadline_s);
/* Lets limiter_interrupt_late() interrupt the database's queries, until its arena ends. */
void limiter_watch(struct query_slot *slot, struct database *database);
/* Interrupts the queries that are past their deadline. Call it often. Gives the number of views
 * that are being built. */
size_t limiter_interrupt_late(struct query_limiter *limiter);
/* From now on nobody enters, and every deadline has passed. */
void limiter_close(struct query_limiter *limiter);
