/* Who has findings, and whether each is to be written to now. */
#pragma once

#include "assess/waste/findings.h"
#include "commands/budget/budget_text.h"
#include "commands/outreach/ledger.h"
#include "commands/outreach/settings.h"
#include "import/address_book.h"

enum letter_status {
    STATUS_DUE,
    STATUS_OVER_CAP, /* due, but others come first */
    STATUS_NO_ADDRESS,
    STATUS_SNOOZED,
    STATUS_COOLING_DOWN,
    STATUS_NOTHING_NEW,
    STATUS_UNKNOWN, /* the fate of this mail, or of the last one within the cool-down */
    STATUS_SENT,
    STATUS_REHEARSED,
    STATUS_REFUSED,
    STATUS_FAILED,
    STATUS_COUNT,
};

extern const char *const status_names[STATUS_COUNT];

typedef VECTOR(size_t) row_list;

struct letter {
    enum role role;
    const char *user;
    struct contact contact;
    enum letter_status status;
    const char *detail; /* may be NULL */
    int64_t last_mail;

    size_t person;       /* of a user: the row of waste->people */
    row_list rows;       /* of a user: their findings worth a word; of a PI: rows of the accounts */
    const char *rules;   /* of a user: a comma list */
    const char *job_ids; /* of a holder, whose rows are of the idle table: a comma list */
    text_list budgets;   /* of a PI: a sentence on each budget that ends soon */
    int64_t last_start;  /* of the latest job that it tells of */
};

struct plan {
    struct arena *arena;
    const struct outreach_settings *settings;
    const struct waste *waste;
    const struct ledger *ledger;
    struct budgets budgets;          /* if PIs are written to */
    const struct address_book *book; /* NULL takes everyone for reachable */
    int64_t now;

    VECTOR(struct letter) letters; /* users by harm, then PIs, then staff */
    struct table *accounts;        /* each person's waste in each account, if PIs are written to */
    const struct table *idle; /* that of `waste --now`, where it takes the place of the waste */
};

/* Its address holds until the next is added. */
struct letter *plan_add_letter(struct plan *plan, enum role role, const char *user);
/* Sets the status that the ledger and the address book call for. */
void plan_decide(const struct plan *plan, struct letter *letter);

void plan_users(struct plan *plan);
/* PIS maps accounts to their leaders. The accounts that have findings and none go to UNLED. */
int plan_pis(struct plan *plan, const json_t *pis, text_list *unled, struct error *err);
/* Applies the cap, and then adds the letter to staff if that is wanted. */
void plan_finish(struct plan *plan);

/* How many of their own jobs it tells its reader of, or UNKNOWN. */
int64_t letter_jobs(const struct plan *plan, const struct letter *letter);
size_t plan_count(const struct plan *plan, enum letter_status status);
/* "3 due, 1 snoozed", without the letter to staff. */
const char *plan_describe(const struct plan *plan);
