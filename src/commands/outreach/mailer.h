/* Handing mail over: to an SMTP server, or to a sendmail program. */
#pragma once

#include "base/config.h"
#include "commands/outreach/ledger.h"
#include "commands/outreach/message.h"

/* It holds the SMTP password, which goes nowhere but to the server. */
struct mailer {
    const char *sendmail; /* NULL for SMTP */
    const char *url, *user, *password, *ca_file;
    bool needs_tls;
    int64_t timeout_s;
};

#define SMTP_PASSWORD_VARIABLE "MUSTER_SMTP_PASSWORD"

/* Checks all that can be checked without sending. */
int mailer_configure(struct arena *arena, const struct config *config, struct mailer *mailer,
                     struct error *err);
/* Never tries twice. *DETAIL is NULL, or says in one line what went wrong. */
enum fate mailer_send(struct arena *arena, const struct mailer *mailer,
                      const struct message *message, const char **detail);
