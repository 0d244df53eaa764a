/* The only place from which mail goes out. */
#pragma once

#include "commands/outreach/digest.h"
#include "commands/outreach/mailer.h"

struct sending {
    struct mailer mailer;
    const char *rehearse_to; /* if set, all mail goes there and nothing is recorded */
    const char *by;          /* who sends; may be NULL */
    struct ledger *ledger;   /* open to write, unless this is a rehearsal */
};

/* Fails if the history is no ground for writing to anyone. */
int send_check_history(const struct plan *plan, bool is_from_file, struct error *err);
/* Sends what is due up to the cap, and sets each letter's status. A refused mail does not stop it.
 * Fails if it had to stop early; those whom it did not come to are still due. */
int send_letters(struct plan *plan, const struct writer *writer, const struct sending *sending,
                 struct error *err);
