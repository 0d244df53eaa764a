/* What the fields of one sacct record mean. */
#pragma once

#include "model/run.h"

#define SACCT_FIELDS(X)               \
    X(ID, "JobID")                    \
    X(RAW_ID, "JobIDRaw")             \
    X(CLUSTER, "Cluster")             \
    X(NAME, "JobName")                \
    X(USER, "User")                   \
    X(ACCOUNT, "Account")             \
    X(PARTITION, "Partition")         \
    X(QOS, "QOS")                     \
    X(STATE, "State")                 \
    X(EXIT_CODE, "ExitCode")          \
    X(SUBMIT, "Submit")               \
    X(ELIGIBLE, "Eligible")           \
    X(START, "Start")                 \
    X(END, "End")                     \
    X(ELAPSED, "Elapsed")             \
    X(ELAPSED_RAW, "ElapsedRaw")      \
    X(TIME_LIMIT, "Timelimit")        \
    X(TIME_LIMIT_RAW, "TimelimitRaw") \
    X(NODE_LIST, "NodeList")          \
    X(NODES, "NNodes")                \
    X(CPUS, "NCPUS")                  \
    X(ALLOC_CPUS, "AllocCPUS")        \
    X(REQ_TRES, "ReqTRES")            \
    X(ALLOC_TRES, "AllocTRES")

#define SACCT_CONSTANT(constant, name) SACCT_##constant,
enum sacct_field { SACCT_FIELDS(SACCT_CONSTANT) SACCT_FIELD_COUNT };

/* NULL for a field that the input does not have. */
struct sacct_row {
    const char *values[SACCT_FIELD_COUNT];
};

/* SACCT_FIELD_COUNT for a heading that we have no use for. */
enum sacct_field sacct_field_named(const char *heading);
bool sacct_row_is_step(const struct sacct_row *row);
/* The run borrows from the row and the arena. */
int sacct_row_read(struct arena *arena, const struct sacct_row *row, struct run *run,
                   struct error *err);
