/* A rule of waste: its words, its thresholds and a test. */
#pragma once

#include "assess/waste/rule_tests.h"
#include "schedulers/job_option.h"

#include <stdbool.h>

/* The data that a rule cannot do without. */
enum need {
    NEED_GPU_USE = 1 << 0,
    NEED_GPU_MEMORY = 1 << 1,
    NEED_GPU_SIZE = 1 << 2,
    NEED_GPU_UTILIZATION = 1 << 3,
    NEED_EACH_GPU = 1 << 4,
    NEED_EACH_NODE = 1 << 5,
    NEED_CPU_TIME = 1 << 6,
    NEED_MEMORY = 1 << 7,
    NEED_TIME_LIMIT = 1 << 8,
    NEED_JOB_KIND = 1 << 9,
    NEED_ANY_USE = 1 << 10,
    NEED_ALLOCATION = 1 << 11,
};

enum { MOST_THRESHOLDS = 8, MOST_RULES = 62 /* a set of rules is the bits of one integer */ };

/* One of struct limits, or a floor that floors.c knows. */
struct threshold {
    const char *name;
    double value;
    bool is_floor; /* it bounds a person's total, not a job */
};

/* Comma lists, or NULL. */
struct exemptions {
    const char *users, *accounts, *qos, *partitions;
};

struct rule {
    const char *name;
    const char *title;    /* a heading in a mail */
    const char *summary;  /* when it fires; "{NAME}" stands for a threshold */
    const char *evidence; /* what the jobs did; "{}" stands for a hit's measure */
    const char *advice;
    enum job_setting setting; /* what to change; assess/sizing.h gives the amount */
    const char *explains;     /* a comma list of rules whose hits on the same job add nothing */
    unsigned needs;
    struct threshold thresholds[MOST_THRESHOLDS + 1]; /* ends in {0} */
    rule_test *test;                                  /* NULL for a site's rule */
    bool wastes_gpus;                                 /* its hits may call GPU hours wasted */
    bool gpu_use_clears;         /* it spares whoever used a GPU in any judged run */
    const char *spares_sql_path; /* if other jobs can spare a run: the query that floors.c runs */

    /* From the configuration. */
    const char *site_sql; /* NULL for a built-in rule */
    struct exemptions exempt;
    bool disabled;
};

/* The more specific first; ends in {0}. */
extern const struct rule built_in_rules[];
