/* Limits how many views are built at once, and for how long. */
#pragma once

#include "history/database.h"

struct gate;
struct pass;

struct gate *gate_create(struct arena *arena, size_t places);
/* Waits for a place, which is held until ARENA ends. Gives NULL at DEADLINE_S, or once the gate is
 * closed. One USER gets at most half of the places; NULL may have them all. */
struct pass *gate_enter(struct gate *gate, struct arena *arena, const char *user,
                        double deadline_s);
/* Lets gate_patrol() interrupt the database's queries, until its arena ends. */
void gate_watch(struct pass *pass, struct database *database);
/* Interrupts the queries that are past their deadline. Call it often. Gives the places in use. */
size_t gate_patrol(struct gate *gate);
/* From now on nobody enters, and every deadline has passed. */
void gate_close(struct gate *gate);
