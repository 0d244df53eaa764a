/* Where a command gets the ledger. It is the same whichever history the command reads. */
#pragma once

#include "commands/outreach/ledger.h"
#include "request/command.h"

/* With --demo it is made up, and nothing that is written to it lasts. */
int request_ledger(const struct request *request, bool to_write, struct ledger **ledger,
                   struct error *err);
