/* libcurl, loaded on first use: it and what it needs would slow down every start. */
#pragma once

#include "base/error.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#define LIBCURL_FUNCTIONS(X) \
    X(global_init)           \
    X(easy_init)             \
    X(easy_setopt)           \
    X(easy_perform)          \
    X(easy_getinfo)          \
    X(easy_strerror)         \
    X(easy_cleanup)          \
    X(slist_append)          \
    X(slist_free_all)        \
    X(multi_init)            \
    X(multi_setopt)          \
    X(multi_add_handle)      \
    X(multi_remove_handle)   \
    X(multi_perform)         \
    X(multi_wait)            \
    X(multi_info_read)       \
    X(multi_cleanup)

/* curl->easy_init() is curl_easy_init(), and so on. */
struct libcurl {
#define LIBCURL_MEMBER(name) __typeof__(curl_##name) *(name);
    LIBCURL_FUNCTIONS(LIBCURL_MEMBER)
#undef LIBCURL_MEMBER
};

/* Loaded and initialised once; safe in any thread. NULL, with the reason, if it cannot be. */
const struct libcurl *libcurl_load(struct error *err);
