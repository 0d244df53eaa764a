/* Where a command gets the ledger. All who send for one history share it: see docs/outreach.md. */
#pragma once

#include "commands/outreach/ledger.h"
#include "request/command.h"

/* With --demo it is made up, and nothing that is written to it lasts. */
int request_ledger(struct request *request, bool to_write, struct ledger **ledger,
                   struct error *err);
