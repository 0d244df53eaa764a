/* The fields of sacct that we read. */
#pragma once

#include "base/error.h"

/* What a field's text looks like, which tells where a stray delimiter belongs. */
enum sacct_shape {
    SHAPE_ANY, /* of a field that we do not know */
    SHAPE_ID,
    SHAPE_WORD,
    SHAPE_STATE,
    SHAPE_FIGURE, /* a number, size, duration or time */
    SHAPE_HOSTS,
    SHAPE_RESOURCES,
    SHAPE_FEATURES,
    SHAPE_NAME,
    SHAPE_COMMENT,
    SHAPE_COMMAND,
};

/* The last figure is the width that sacct gives the field unless told. */
#define SACCT_FIELDS(X)                             \
    X(ID, "JobID", ID, 12)                          \
    X(RAW_ID, "JobIDRaw", ID, 12)                   \
    X(CLUSTER, "Cluster", WORD, 10)                 \
    X(NAME, "JobName", NAME, 10)                    \
    X(USER, "User", WORD, 9)                        \
    X(UID, "UID", FIGURE, 6)                        \
    X(ACCOUNT, "Account", WORD, 10)                 \
    X(PARTITION, "Partition", HOSTS, 10)            \
    X(QOS, "QOS", WORD, 10)                         \
    X(STATE, "State", STATE, 10)                    \
    X(EXIT_CODE, "ExitCode", FIGURE, 8)             \
    X(SUBMIT, "Submit", FIGURE, 19)                 \
    X(ELIGIBLE, "Eligible", FIGURE, 19)             \
    X(START, "Start", FIGURE, 19)                   \
    X(END, "End", FIGURE, 19)                       \
    X(ELAPSED, "Elapsed", FIGURE, 10)               \
    X(ELAPSED_RAW, "ElapsedRaw", FIGURE, 10)        \
    X(HELD_CPU, "CPUTime", FIGURE, 10)              \
    X(HELD_CPU_RAW, "CPUTimeRAW", FIGURE, 10)       \
    X(TIME_LIMIT, "Timelimit", FIGURE, 10)          \
    X(TIME_LIMIT_RAW, "TimelimitRaw", FIGURE, 10)   \
    X(NODE_LIST, "NodeList", HOSTS, 15)             \
    X(NODES, "NNodes", FIGURE, 8)                   \
    X(ALLOC_NODES, "AllocNodes", FIGURE, 10)        \
    X(REQ_NODES, "ReqNodes", FIGURE, 8)             \
    X(CPUS, "NCPUS", FIGURE, 10)                    \
    X(ALLOC_CPUS, "AllocCPUS", FIGURE, 10)          \
    X(REQ_CPUS, "ReqCPUS", FIGURE, 8)               \
    X(REQ_MEM, "ReqMem", FIGURE, 10)                \
    X(TASKS, "NTasks", FIGURE, 8)                   \
    X(REQ_TRES, "ReqTRES", RESOURCES, 10)           \
    X(ALLOC_TRES, "AllocTRES", RESOURCES, 10)       \
    X(REQ_GRES, "ReqGRES", HOSTS, 12)               \
    X(ALLOC_GRES, "AllocGRES", HOSTS, 12)           \
    X(TOTAL_CPU, "TotalCPU", FIGURE, 10)            \
    X(USER_CPU, "UserCPU", FIGURE, 10)              \
    X(SYSTEM_CPU, "SystemCPU", FIGURE, 10)          \
    X(MEAN_CPU, "AveCPU", FIGURE, 10)               \
    X(MEAN_RSS, "AveRSS", FIGURE, 10)               \
    X(MAX_RSS, "MaxRSS", FIGURE, 10)                \
    X(USAGE_TOTAL, "TRESUsageInTot", RESOURCES, 14) \
    X(USAGE_MAX, "TRESUsageInMax", RESOURCES, 14)   \
    X(USAGE_MEAN, "TRESUsageInAve", RESOURCES, 14)  \
    X(ENERGY, "ConsumedEnergy", FIGURE, 14)         \
    X(ENERGY_RAW, "ConsumedEnergyRaw", FIGURE, 17)  \
    X(CONSTRAINTS, "Constraints", FEATURES, 19)     \
    X(ADMIN_COMMENT, "AdminComment", COMMENT, 15)   \
    X(COMMENT, "Comment", COMMENT, 14)              \
    X(SYSTEM_COMMENT, "SystemComment", COMMENT, 15) \
    X(EXTRA, "Extra", COMMENT, 14)                  \
    X(WORK_DIR, "WorkDir", COMMENT, 20)             \
    X(SUBMIT_LINE, "SubmitLine", COMMAND, 20)

#define SACCT_CONSTANT(constant, name, shape, width) SACCT_##constant,
/* SACCT_UNUSED stands for every other field. */
enum sacct_field { SACCT_FIELDS(SACCT_CONSTANT) SACCT_UNUSED };

struct sacct_field_facts {
    const char *name;
    enum sacct_shape shape;
    size_t width;
};

extern const struct sacct_field_facts sacct_fields[SACCT_UNUSED + 1];

/* One job or step. NULL for a field that the input does not have. */
struct sacct_row {
    const char *values[SACCT_UNUSED + 1];
    bool may_be_cut; /* a value that ends in "+" did not fit its column */
};

enum sacct_field sacct_field_named(const char *heading);
/* FIRST if the row has a value for it, else SECOND, which says the same. A zero yields too. */
enum sacct_field sacct_either(const struct sacct_row *row, enum sacct_field first,
                              enum sacct_field second);
/* Sets the error for a field that cannot be read. */
int sacct_invalid(const struct sacct_row *row, enum sacct_field field, struct error *err);
/* Whether the field's value lost its end to a fixed width. */
bool sacct_is_cut(const struct sacct_row *row, enum sacct_field field);
/* NULL for any spelling of "no value", and for a value that is cut. */
const char *sacct_whole(const struct sacct_row *row, enum sacct_field field);
