/* Why a job failed, as far as its state and the end of its output tell. */
#pragma once

#include "document/document.h"
#include "schedulers/submitter.h"

struct failure {
    const char *cause;     /* gpu_memory, memory, time, module, file, disk, node, killed or other */
    const char *what;      /* "ran out of GPU memory" */
    const char *next_step; /* a sentence, or NULL */
    text_list lines;       /* the telling ones, the most telling last */
};

/* ERRORS and OUTPUT are the last lines of its two files. */
struct failure failure_of(struct arena *arena, const struct submitter *submitter,
                          const struct task_status *status, const text_list *errors,
                          const text_list *output);

struct table *failures_table(struct arena *arena);
/* Says why the failed among JOBS failed, alike ones together, in DOC and in that table. NUMBERS has
 * their numbers in a batch, or is NULL. */
void failures_report(const struct submitter *submitter, const found_list *jobs,
                     const task_list *numbers, struct document *doc, struct table *table);
