/* What can be done to any record of history/schema.h, field by field. */
#pragma once

#include "base/error.h"
#include "history/schema.h"

/* How every FIELD_LIST is laid out. */
typedef VECTOR(char) record_list;

/* Makes every field unknown. */
void record_clear(const struct record_type *type, void *record);
/* A copy that shares nothing with RECORD. */
void *record_copy(struct arena *arena, const struct record_type *type, const void *record);
bool record_equal(const struct record_type *type, const void *a, const void *b);
/* Gives each unknown field of RECORD the value in OTHER, which it then borrows. */
void record_fill(const struct record_type *type, void *record, const void *other);
