#include "base/libcurl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static struct libcurl functions;
static struct error load_error;

static int load(struct error *err)
{
    static const struct {
        const char *name;
        void *place;
    } symbols[] = {
#define AS_SYMBOL(name) {"curl_" #name, &functions.name},
        LIBCURL_FUNCTIONS(AS_SYMBOL)};
    void *library = dlopen("libcurl.so.4", RTLD_NOW);

    if (!library)
        library = dlopen("libcurl-gnutls.so.4", RTLD_NOW);
    if (!library)
        return error_set(err, "cannot load libcurl.so.4; install libcurl");
    for (size_t i = 0; i < ARRAY_LEN(symbols); i++) {
        void *address = dlsym(library, symbols[i].name);

        if (!address)
            return error_set(err, "libcurl is too old: it lacks %s", symbols[i].name);
        memcpy(symbols[i].place, &address, sizeof(address));
    }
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
