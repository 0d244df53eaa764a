/* The figures of one period, each from the module that owns it. */
#pragma once

#include "commands/reports/gpu_timeline.h"
#include "request/report.h"

enum figure {
    FIGURE_GPU_HOURS,
    FIGURE_CPU_HOURS,
    FIGURE_COST,
    FIGURE_JOBS,
    FIGURE_USERS,
    FIGURE_NEW_USERS,
    FIGURE_GPUS_HELD,
    FIGURE_HELD_PCT,
    FIGURE_USED_PCT,
    FIGURE_GPUS_DOWN,
    FIGURE_MEDIAN_WAIT,
    FIGURE_P90_WAIT,
    FIGURE_WASTED,
    FIGURE_FAILED_JOBS,
    FIGURE_FAILED_PCT,
    FIGURE_FAILED_HOURS,
    FIGURE_BUDGETS_AT_RISK,
    FIGURE_COUNT
};

enum figure_unit { IN_NUMBERS, IN_PERCENT, IN_HOURS_WAITED };

struct figure_kind {
    const char *name;
    const char *label; /* heads its row */
    const char *words; /* the subject of a sentence */
    enum figure_unit unit;
    bool is_sum;       /* it grows with the time that is covered */
    double least_news; /* the least difference that is worth a sentence; 0 if none is */
};

extern const struct figure_kind figure_kinds[FIGURE_COUNT];

struct period_figures {
    struct window window;
    bool is_covered;         /* well enough for its sums to be compared */
    double of[FIGURE_COUNT]; /* NAN is unknown */
    double measured_pct;     /* of the GPU hours in which waste was looked for */
    struct table *accounts;  /* the rows of usage.sql, by account; NULL if nothing is covered */
    struct gpu_timeline timeline;
    text_list new_users;
    const char *currency; /* may be NULL */
};

/* For the history's present selection, which was opened by commands/reports/cutoff.h. It leaves new
 * users and budgets unknown. */
int figures_read(const struct request *request, struct history *history,
                 struct period_figures *figures, struct error *err);
int figures_count_new_users(struct history *history, struct period_figures *current,
                            struct period_figures *previous, struct error *err);
bool figure_is_comparable(const struct period_figures *current,
                          const struct period_figures *previous, enum figure figure);
/* NAN if the two cannot be compared. */
double figure_change_pct(const struct period_figures *current,
                         const struct period_figures *previous, enum figure figure);
/* "16,763", "5.7", "56.7%", "9h 12m"; NULL if it is unknown. */
const char *figure_text(struct arena *arena, enum figure figure, double amount);
