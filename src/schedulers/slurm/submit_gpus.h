/* Slurm knows nothing of GPU memory, so a least size becomes a GPU type or a set of nodes. */
#pragma once

#include "schedulers/submitter.h"

struct gpu_choice {
    const char *type;           /* NULL for any */
    const char *excluded_nodes; /* a host list, or NULL */
};

/* The choice that reaches the most GPUs, none of which is too small or of unknown size. */
int gpu_choice_by_memory(struct submission *submission, struct gpu_choice *choice,
                         struct error *err);
