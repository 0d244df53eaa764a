/* --grid: a task for each combination of some parameters' values. */
#pragma once

#include "commands/submit/commands_file.h"
#include "model/batch.h"

/* Each of OPTIONS is NAME=A,B,... */
int grid_read(struct arena *arena, const text_list *options, struct grid *grid, struct error *err);
/* Repeats the commands for each combination, with its values in place of {NAME}. WORDS, if there
 * are any, are the exact arguments that the commands were made of. */
int grid_expand(struct arena *arena, const struct grid *grid, const text_list *words,
                struct commands *commands, struct error *err);
