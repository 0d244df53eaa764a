/* Which field of an EAR file's rows holds what. */
#pragma once

#include "base/error.h"
#include "measure/ear/profile.h"

enum { NO_COLUMN = -1 };

struct metric_columns {
    int column;
    int of_gpu[MOST_GPUS];
};

struct ear_layout {
    enum record_kind kind;
    text_list names;  /* as metric_name() gives them, with GPUs counted from 0 */
    bool was_assumed; /* the file has no header */
    int job, step, process, node, seconds, job_name, user;
    int node_manager_power, node_manager_seconds; /* stand in where the library did not run */
    struct metric_columns *metrics;               /* one for each of the set's */
    /* Up to EAR 4.1, a row may have more or fewer GPUs than the header. Else both are 0. */
    size_t loose_gpus_first, loose_gpus_end;
};

/* Returns 1 if the fields are a header, 0 if they are not, or -1 if they are one that cannot be
 * used. */
int ear_layout_from_header(struct profile_set *set, const text_list *fields,
                           struct ear_layout *layout, struct error *err);
/* False unless some release writes loops of this many fields without a header. */
bool ear_layout_from_count(struct profile_set *set, size_t fields, struct ear_layout *layout);
/* Makes a row as long as the header, if it differs only in ways that are harmless. */
bool ear_layout_fit(struct arena *arena, const struct ear_layout *layout, text_list *fields);
