/* The target of an HTTP request, taken apart. */
#pragma once

#include "base/error.h"

enum { TARGET_MOST_BYTES = 8192, TARGET_MOST_OPTIONS = 64 };

struct target_option {
    const char *name;
    const char *value; /* NULL if the name stands alone */
};

struct target {
    text_list segments; /* of the path, decoded; empty ones are left out */
    bool ends_in_slash;
    VECTOR(struct target_option) options;
};

/* Reads "/path?name=value&name" from a stranger. Every failure is the caller's wrong usage. */
int target_parse(struct arena *arena, const char *text, struct target *target, struct error *err);
/* Takes PREFIX off the front of the path. False, and nothing changes, if it is not there. */
bool target_enter(struct target *target, const text_list *prefix);
