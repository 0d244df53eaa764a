/* One mail over one SMTP connection. */
#pragma once

#include "outreach/transport.h"

/* Sets *DETAIL unless the mail was sent. */
enum fate smtp_send(struct arena *arena, const struct transport *transport,
                    const struct message *message, const char **detail);
