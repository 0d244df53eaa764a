/* Who is asking, and what they may see. Every answer passes through here, and nowhere else is
 * either decided. */
#pragma once

#include "query/history.h"
#include "request/command.h"
#include "web/http_call.h"

struct access {
    const struct config *config;
    const char *owner; /* whom the token stands for */
    const char *token;
    bool token_is_random;
    const char *user_header;
    const char *proxy_secret; /* NULL if there is none */
    int64_t proxy_uid;        /* UNKNOWN if there is none */
    text_list hosts;
};

struct viewer {
    const char *user;
    const char *role; /* "staff", "pi" or "user" */
    bool has_token;
    const struct scope *scope; /* NULL for staff */
};

extern const struct config_key access_config_keys[];

int access_load(struct arena *arena, const struct config *config, const char *owner,
                struct access *access, struct error *err);

/* When these three fail, they have replied. */
int access_check_host(const struct access *access, struct http_call *call);
int access_identify(const struct access *access, struct http_call *call, struct viewer *viewer);
/* Confines a request that is ready to be answered to what the viewer may see, or refuses it. */
int access_confine(const struct viewer *viewer, struct request *request, struct http_call *call);
/* What VIEWER may read of a view's failure, whose text can quote anyone's row. */
const char *access_failure(const struct viewer *viewer, const struct error *err);

/* What HTTP offers to anybody at all. */
bool access_offers_command(const struct command *command);
bool access_offers_param(const struct param *param);
