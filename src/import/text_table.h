/* Tables as text, read into records by the names and types of their fields. No layout is known here
 * beyond its record type: our exports have the store's, and import/unity.c has Unity's. */
#pragma once

#include "engine/record.h"
#include "schedulers/csv_runs.h"

/* Each returns 1; or 0, with nothing taken from the input, if it is no export of ours; or -1. */
int export_read_csv(struct input *input, const struct reading *reading, struct run_sink *sink,
                    struct error *err);
/* JSON lines, or one JSON document. */
int export_read_json(struct input *input, const struct reading *reading, struct run_sink *sink,
                     struct error *err);

/* The names of the fields, as the headings of a csv_layout. */
const char *const *record_headings(struct arena *arena, const struct record_type *type);
/* Reads the cell under the heading INDEX, which is not empty, into that field of RECORD. */
int record_read_cell(const struct csv_row *row, const struct record_type *type, size_t index,
                     void *record, struct error *err);
