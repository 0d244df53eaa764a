/* Sends a period's summary to staff, once. */
#pragma once

#include "request/report.h"

/* Mails DOC as it stands. *OUTCOME says what was done, as a sentence. */
int summary_mail(struct request *request, const struct document *doc, const struct history *history,
                 const char **outcome, struct error *err);
