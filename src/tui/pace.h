/* How often to ask the scheduler. Many people leave such a screen open, and polling is what bogs a
 * scheduler down. */
#pragma once

enum { PACE_SHORTEST_S = 10, PACE_LONGEST_S = 600 };

struct pace {
    double interval_s; /* while someone is at the keys */
    double idle_s;     /* since the last key */
    double call_s;     /* that the last call took */
    int failures;      /* in a row */
};

/* The pause between the end of one call and the start of the next. */
double pace_pause_s(const struct pace *pace);
