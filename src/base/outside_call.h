/* Calls to other programs and servers, which may hang. A thread that holds something scarce can
 * have it given up for as long as such a call lasts, and can set a deadline for all of them. */
#pragma once

struct call_keeper {
    /* Before a call to CALLEE. Gives the seconds that it may take; at 0 or less it is not made. */
    double (*begin)(struct call_keeper *keeper, const char *callee);
    void (*end)(struct call_keeper *keeper);
};

/* For this thread's calls from now on. NULL is none. */
void outside_calls_keep(struct call_keeper *keeper);
/* Gives TIMEOUT_S, or less if the keeper says so. Each is followed by one outside_call_end(). */
double outside_call_begin(const char *callee, double timeout_s);
void outside_call_end(void);
