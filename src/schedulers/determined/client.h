/* Calls to Determined's REST API. No token or password reaches a message or the runner's log. */
#pragma once

#include "base/json.h"
#include "schedulers/determined/login.h"

struct determined {
    struct runner *runner;
    struct determined_login login;
    size_t token_index;
    const char *warning; /* a sentence that the user must be shown, or NULL */
};

struct determined_call {
    const char *label;  /* as in struct call */
    const char *path;   /* "/api/v1/me", with any query; see url_escape() */
    const json_t *body; /* makes it a POST */
    bool as_text;       /* the answer is not JSON */
    bool optional;      /* the caller looks at `failure` itself */

    /* Results, in the runner's arena. */
    json_t *json;
    char *text;
    size_t length;
    long status;         /* 0 if no whole answer came: a POST may still have taken effect */
    const char *failure; /* NULL after status 200; else one line that says what to do */
};

/* Finds the address and the login; it calls nothing. */
int determined_open(struct runner *runner, struct determined *client, struct error *err);
/* Makes the calls side by side. Fails with the message of the first that failed and is not
 * optional. A call is repeated only after status 401, with the next way to log in. */
int determined_run(struct determined *client, struct determined_call *const *calls, size_t count,
                   struct error *err);
/* One call whose answer is JSON. BODY is NULL for a GET. */
int determined_ask(struct determined *client, const char *label, const char *path,
                   const json_t *body, json_t **answer, struct error *err);
