/* Where the master is and who we are there, as the det CLI's files and variables have it. Its
 * files are only ever read. */
#pragma once

#include "schedulers/runner.h"

struct determined_login {
    const char *url; /* scheme://host:port[/prefix] */
    struct http_trust trust;
    text_list tokens;            /* to be tried in this order */
    const char *user, *password; /* the last resort; may be NULL */
};

extern const struct config_key determined_config_keys[];

/* The address that the user gave, or NULL. It is never guessed: on a shared machine, anybody may
 * listen on the CLI's default port. */
const char *determined_address(const struct runner *runner);
/* The masters for which the CLI has stored a token. */
text_list determined_known_masters(struct arena *arena);
int determined_login_find(struct runner *runner, struct determined_login *login, struct error *err);
