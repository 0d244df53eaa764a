/* Libraries that are loaded on first use, since loading them would slow every start. */
#pragma once

#include "base/error.h"

struct symbol {
    const char *name;
    void *place; /* the address of the function pointer to set */
};

/* Loads the first of FILES, which ends in NULL, that is installed. It stays loaded. */
int library_load(const char *const *files, const struct symbol *symbols, size_t count,
                 struct error *err);
