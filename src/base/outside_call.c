#include "base/outside_call.h"

#include <math.h>

static _Thread_local struct call_keeper *current;

void outside_calls_keep(struct call_keeper *keeper)
{
    current = keeper;
}

double outside_call_begin(const char *callee, double timeout_s)
{
    enum { TENTHS = 10 }; /* messages quote it */

    if (!current)
        return timeout_s;
    return fmin(timeout_s, fmax(ceil(current->begin(current, callee) * TENTHS) / TENTHS, 0));
}

void outside_call_end(void)
{
    if (current)
        current->end(current);
}
