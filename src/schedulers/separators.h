/* Schedulers escape nothing, so a job's name can hold the very bytes that end fields and records,
 * and so pass for another job. While a call runs, each of those bytes in its arguments is followed
 * by a random tag. In what comes back, only the tagged ones are separators. */
#pragma once

#include "base/process.h"

#define FIELD_END '\x1f'
#define RECORD_END '\x1e'

const char *separators_new_tag(struct arena *arena);
/* ARGV with TAG after each separator. */
const char *const *separators_tag(struct arena *arena, const char *const *argv, const char *tag);

/* Only TAG is set at first. */
struct untagging {
    const char *tag;
    bool has_seen_tag;
    size_t done_bytes;
};

/* An output_filter that takes the tags out, and puts other bytes in place of separators that had
 * none. */
size_t separators_untag(void *untagging, char *text, size_t length, bool is_whole);
/* Undoes that in a field, once it is cut out. Returns TEXT. */
char *separators_restore(char *text);
