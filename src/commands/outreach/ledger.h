/* The record of mails and snoozes: lines of JSON that are only ever added to, and that
 * reach the disk before a call returns. docs/outreach.md has the format. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/units.h"

enum { LEDGER_FORMAT = 1 };

/* A holder is a user who is told of running jobs. */
enum role { ROLE_USER, ROLE_PI, ROLE_STAFF, ROLE_HOLDER, ROLE_COUNT };

enum fate {
    FATE_UNKNOWN, /* it may have gone out, and so counts as if it had */
    FATE_SENT,
    FATE_REFUSED, /* this mail was turned down */
    FATE_FAILED,  /* it could not be handed over, and no other could be */
    FATE_COUNT,
};

extern const char *const role_names[ROLE_COUNT], *const fate_names[FATE_COUNT];

/* A mail, or a snooze. */
struct entry {
    int64_t time;
    const char *user;
    const char *by;     /* who ran the command; may be NULL */
    const char *detail; /* of the fate, or the reason for the snooze; may be NULL */

    int64_t snooze_until; /* UNKNOWN for a mail */

    enum role role;
    enum fate fate;
    const char *id, *address, *rules;
    const char *job_ids; /* of a mail to a holder: a comma list */
    int64_t jobs;
    double wasted_gpu_hours;

    size_t sequence; /* set by the ledger: the order among entries of one time */
};

struct ledger_file {
    const char *path;
    int fd; /* -1 unless it is locked */
};

struct ledger {
    struct arena *arena;
    const char *path; /* of the file joined last; NULL if it is kept in memory only */
    VECTOR(struct ledger_file *) written; /* each gets every new entry */
    VECTOR(struct entry *) entries;
    struct map mails[ROLE_COUNT]; /* by user: all of theirs */
    struct map snoozes;           /* by user in lower case: the last */
};

struct ledger *ledger_in_memory(struct arena *arena);
/* Adds the entries of the file in FOLDER; one that is not there yet is empty. With TO_WRITE the
 * file is created, given the entries that it lacks, and locked against other writers until the
 * arena is destroyed. */
int ledger_join(struct ledger *ledger, const char *folder, bool to_write, struct error *err);

/* Keeps ENTRY itself. A mail is added before it is sent, and settled afterwards. */
int ledger_add(struct ledger *ledger, struct entry *entry, struct error *err);
int ledger_settle(struct ledger *ledger, struct entry *mail, enum fate fate, const char *detail,
                  struct error *err);

/* Whether it is a mail that reached its reader, or may have. */
bool entry_went_out(const struct entry *entry);
/* The last that went out, or NULL. */
const struct entry *ledger_last_mail(const struct ledger *ledger, enum role role, const char *user);
/* The snooze that holds at TIME, or NULL. */
const struct entry *ledger_snooze(const struct ledger *ledger, const char *user, int64_t time);
