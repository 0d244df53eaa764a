/* HTTP requests, made side by side under a time-out. Redirects are never followed, so that a token
 * reaches only the address that it was meant for. */
#pragma once

#include "base/error.h"

/* All zeros verifies the server against the system's authorities. */
struct http_trust {
    const char *ca_file;     /* a PEM file to verify against instead */
    const char *ca_pem;      /* or its text */
    const char *server_name; /* the name to expect in the certificate, if not the address's */
    bool unverified;
};

struct http_request {
    const char *url;
    const char *token;     /* sent as a bearer token, and blanked in the answer; may be NULL */
    const char *json_body; /* makes it a POST; may be NULL */
    const char *form_body; /* likewise, with fields as in a URL's query */
    const char *user, *password; /* for a basic login; may be NULL */
    struct http_trust trust;

    /* Results. The text belongs to the arena and is never NULL. */
    long status; /* 0 unless a whole answer came */
    char *body;
    size_t body_length;
    double seconds;
    const char *failure; /* why no whole answer came, or NULL */
};

/* Returns when all are answered or have failed. Safe in any thread. */
void http_run_all(struct arena *arena, struct http_request *const *requests, size_t count,
                  double timeout_s);

/* For shutting down: from now on, transfers end unanswered. */
void http_give_up(void);
/* TEXT as a part of a URL. */
const char *url_escape(struct arena *arena, const char *text);

struct url {
    const char *scheme; /* lower case; NULL if there is none */
    const char *host;   /* lower case; an IPv6 address keeps its brackets */
    const char *port;   /* NULL if there is none */
    const char *path;   /* all the rest; may be "" */
};

/* [scheme://]host[:port][/path]. Refuses a user name or password. */
int url_parse(struct arena *arena, const char *text, struct url *url);
