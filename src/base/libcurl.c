#include "base/libcurl.h"

#include "base/library.h"

#include <pthread.h>

static struct libcurl functions;
static struct error load_error;

static int load(struct error *err)
{
#define AS_SYMBOL(name) {"curl_" #name, &functions.name},
    static const struct symbol symbols[] = {LIBCURL_FUNCTIONS(AS_SYMBOL)};
    static const char *const files[] = {"libcurl.so.4", "libcurl-gnutls.so.4", NULL};

    if (library_load(files, symbols, ARRAY_LEN(symbols), err) < 0)
        return -1;
    if (functions.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return error_set(err, "cannot start libcurl");
    return 0;
}

static void load_once(void)
{
    load(&load_error);
}

const struct libcurl *libcurl_load(struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_once);
    if (!*load_error.text)
        return &functions;
    *err = load_error;
    return NULL;
}
