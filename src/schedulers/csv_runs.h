/* The loop that every reader of runs from a CSV file shares. */
#pragma once

#include "base/csv.h"
#include "schedulers/feed.h"

/* What one row's reader sees. */
#define OPEN_END_NOTE \
    "Its last line has no line end. If the file was cut short, so is its last value."

struct csv_row {
    struct arena *arena; /* for this row */
    const struct csv *csv;
    const struct reading *reading;
    struct run_sink *sink;
    const int *columns; /* one for each of the layout's headings */
    const void *context;
};

struct csv_layout {
    /* Comma lists of headings. A file is of this layout if its header has one of each. */
    const char *ids, *marks;
    const char *const *headings;
    size_t heading_count;
    /* RUN comes initialised. */
    int (*read)(const struct csv_row *row, struct run *run, struct error *err);
};

/* Returns 1; or 0, with nothing taken from the input, if it is not of this layout; or -1. */
int csv_runs_read(const struct csv_layout *layout, const void *context, struct input *input,
                  const struct reading *reading, struct run_sink *sink, struct error *err);

/* Each takes the index of a heading. An empty field, and the usual words for one, are unknown. */
const char *csv_row_text(const struct csv_row *row, size_t heading);
bool csv_row_has(const struct csv_row *row, size_t heading);
/* 0 or more. */
int csv_row_number(const struct csv_row *row, size_t heading, double *number, struct error *err);
int csv_row_integer(const struct csv_row *row, size_t heading, int64_t *integer, struct error *err);
int csv_row_time(const struct csv_row *row, size_t heading, struct moments *time,
                 struct error *err);
int csv_row_truth(const struct csv_row *row, size_t heading, enum truth *truth, struct error *err);
