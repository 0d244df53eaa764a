/* Compact lists of node names, such as gpu[01-04,07],r[1-2]n[08-09]. */
#pragma once

#include "base/error.h"

enum { HOSTLIST_MOST_NAMES = 200000, HOSTLIST_LONGEST_NAME = 255 };

/* Adds the names to NAMES, in order, keeping zero padding. NULL and "" are empty lists.
 * A list that would exceed the limits above is refused. */
int hostlist_expand(struct arena *arena, const char *list, text_list *names, struct error *err);
/* Sorted, each name once. */
const char *hostlist_compress(struct arena *arena, const text_list *names);
