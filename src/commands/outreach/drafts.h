/* Mails to read, not to send: in a document, or as files. */
#pragma once

#include "commands/outreach/digest.h"

/* Both leave out those whom the ledger spares. */

/* A section for each mail, and the table `mails`. */
void drafts_show(struct document *doc, const struct writer *writer);
/* A private .eml file for each mail that has an address. */
int drafts_save(struct document *doc, const struct writer *writer, const char *folder,
                struct error *err);
