/* EAR's CSV files, of releases 4 to 6: averages, loops, or both in turn. */
#pragma once

#include "base/input.h"
#include "measure/ear/profile.h"

/* Rows that cannot be read are left out, and named among the set's problems under NAME. It fails,
 * naming NAME, if no row can be read or the input breaks off. */
int ear_read(struct profile_set *set, struct input *input, const char *name, struct error *err);
