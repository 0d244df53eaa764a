/* Which budgets there are: the scheduler's own, and those of the configuration. */
#pragma once

#include "query/history.h"
#include "request/command.h"

/* Amounts are in hours of its unit, or in money; NAN is unknown. */
struct budget {
    const char *account, *qos, *user; /* a QoS's has no account; a user's is within the account */
    const char *accounts;             /* the comma list of its account and those below it */
    const struct quota *quota;        /* NULL for a configured one */
    const char *resource;             /* "gpu_hours", "cost" */
    enum quota_unit unit;
    bool is_money;
    double limit;
    int64_t from, until; /* its period; either may be UNKNOWN */
    int64_t half_life_s; /* of what was used; 0 if that does not decay */

    /* Set by commands/budget/forecast.h. */
    double used, per_day;
    double running, waiting; /* what such jobs will add if they reach their time limits */
    int64_t runs_out;        /* UNKNOWN if it lasts, or that cannot be told */
};

struct budgets {
    struct request *request;
    struct history *history;         /* NULL if there is none */
    const struct snapshot *snapshot; /* NULL if there is none */
    VECTOR(struct budget) list;
    text_list notes;
};

extern const struct config_key budget_config_keys[];

/* Sets the snapshot, if the request's history is that of a scheduler which answers. */
void budgets_ask_scheduler(struct budgets *budgets);
/* Fills the list with those that bear on ACCOUNTS, a comma list, or with all if that is NULL: their
 * own, those above and below them, and those of their QoS. A viewer gets only what is in their
 * scope, and the scheduler's totals for the accounts that they belong to. */
int budgets_find(struct budgets *budgets, const char *accounts, struct error *err);
/* The earliest start of a configured budget; UNKNOWN if one has none, INT64_MAX if there is none.
 */
int budgets_first_time(const struct request *request, int64_t *time, struct error *err);

/* Whether SCOPE, which may be NULL, holds every job that counts towards it. */
bool budget_is_within(struct arena *arena, const struct budget *budget, const struct scope *scope);
/* "vision", "QoS long", "alice in vision". */
const char *budget_holder(struct arena *arena, const struct budget *budget);
