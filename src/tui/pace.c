#include "tui/pace.h"

#include <math.h>

/* The pause grows to a sixth of the idle time, and to four times what a slow scheduler needs. */
enum { IDLE_SHARE = 6, CALL_TIMES = 4, MOST_DOUBLINGS = 3 };

double pace_pause_s(const struct pace *pace)
{
    double asked_s = fmax(pace->interval_s, PACE_SHORTEST_S);
    double after_failures_s = asked_s * exp2(fmin(fmax(pace->failures - 1, 0), MOST_DOUBLINGS));
    double eased_s =
        fmax(after_failures_s, fmax(pace->idle_s / IDLE_SHARE, pace->call_s * CALL_TIMES));

    return fmax(asked_s, fmin(eased_s, PACE_LONGEST_S));
}
