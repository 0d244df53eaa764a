/* What the history knows beside its runs. store/schema.c maps these to the store's small tables. */
#pragma once

#include "model/run.h"

/* The kinds of an outage. */
#define OUTAGE_DOWN "down"         /* down, drained or under maintenance */
#define OUTAGE_RESERVED "reserved" /* set aside for some people, whose jobs may run there */
/* No outage, and without a node: the scheduler's record of outages covers this span. */
#define OUTAGE_RECORDED "recorded"

/* A span in which a node was not open to all jobs. Those of one node may overlap. */
struct outage {
    const char *cluster;
    const char *node;
    const char *kind;
    int64_t start_time;
    int64_t end_time;   /* of one that went on, when it was last seen */
    const char *reason; /* or the reservation's name */
    int64_t gpus;       /* of OUTAGE_RECORDED: those of the whole cluster then, or UNKNOWN */
};

typedef VECTOR(struct outage) outage_list;

/* An account's place in the tree of accounts, as it was last seen. */
struct account_link {
    const char *cluster;
    const char *account;
    const char *parent;
};

/* Rows of a source that could not be read. The times are those of its other rows. */
struct rejection {
    const char *source;
    int64_t row_count;
    int64_t first_time;
    int64_t last_time;
};
