#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

int library_load(const char *const *files, const struct symbol *symbols, size_t count,
                 struct error *err)
{
    void *library = NULL;

    for (const char *const *file = files; *file && !library; file++)
        library = dlopen(*file, RTLD_LAZY);
    if (!library)
        return error_set(err, "cannot load %s (%s); install it", files[0], dlerror());
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);

        if (!address)
            return error_set(err, "%s is too old: it lacks %s", files[0], symbols[i].name);
        memcpy(symbols[i].place, &address, sizeof(address));
    }
    return 0;
}
