/* Following a batch as it runs, and handing the terminal to a scheduler's shell. */
#pragma once

#include "commands/submit/status.h"

/* Asks often at first and then less and less, since polling is what bogs schedulers down. */
struct watch {
    struct request *request;
    struct batch *batch;
    struct arena **arena; /* of the status, which each refresh replaces */
    struct batch_status status;
    double started_s, due_s;
    int failures;
};

void watch_start(struct watch *watch, struct request *request, struct batch *batch);
/* Refreshes the status if that is due, and returns whether it did. A scheduler that does not
 * answer is an error at first, and later only if it stays away. */
int watch_refresh(struct watch *watch, struct error *err);
/* Its parts, for watching what is no batch. The second gives -1 once there were too many. */
bool watch_is_due(struct watch *watch);
int watch_bear_failure(struct watch *watch, const struct error *err);
/* Sleeps for the time between two looks at a file. */
void watch_pause(void);
/* Writes DOC at once, shows progress on standard error, and says in the end how the batch went. */
int watch_until_settled(struct request *request, struct batch *batch, struct document *doc,
                        struct error *err);

/* Runs a program on our terminal. Returns its exit status, or -1 if it cannot be started. */
int terminal_hand_over(const char *const *argv, struct error *err);
