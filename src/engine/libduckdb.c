#include "engine/libduckdb.h"

#include "base/arena.h"
#include "base/library.h"

#include <pthread.h>

struct libduckdb duckdb;
static struct error load_error;

static void load_once(void)
{
#define AS_SYMBOL(name) {"duckdb_" #name, &duckdb.name},
    static const struct symbol symbols[] = {LIBDUCKDB_FUNCTIONS(AS_SYMBOL)};
    static const char *const files[] = {"libduckdb.so", NULL};

    library_load(files, symbols, ARRAY_LEN(symbols), &load_error);
}

int libduckdb_load(struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_once);
    if (!*load_error.text)
        return 0;
    *err = load_error;
    return -1;
}
