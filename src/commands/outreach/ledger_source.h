/* Where a command gets the ledger. All who send for one history share it: see docs/outreach.md. */
#pragma once

#include "commands/outreach/ledger.h"
#include "request/command.h"

enum ledger_use { LEDGER_READ, LEDGER_SNOOZE, LEDGER_SEND };

/* With --demo it is made up, and nothing that is written to it lasts. */
int request_ledger(struct request *request, enum ledger_use use, struct ledger **ledger,
                   struct error *err);
