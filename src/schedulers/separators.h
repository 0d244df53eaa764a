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
/* Takes the tags out of the output, and puts other bytes in place of separators that had none. */
void separators_untag(struct process *process, const char *tag);
/* Undoes that in a field, once it is cut out. Returns TEXT. */
char *separators_restore(char *text);
