/* One mail over one SMTP connection. */
#pragma once

#include "commands/outreach/mailer.h"

/* Sets *DETAIL unless the mail was sent. */
enum fate smtp_send(struct arena *arena, const struct mailer *mailer, const struct message *message,
                    const char **detail);
