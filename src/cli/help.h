/* Help, made from the commands' declarations. */
#pragma once

#include "request/command.h"

#include <stdio.h>

/* All commands, or with FAMILY ("report") those that start with that word. */
void help_print_commands(struct arena *arena, const char *family, FILE *out);
void help_print_command(struct arena *arena, const struct command *command, FILE *out);

/* The pieces, which the manuals share. */

/* "muster who [USER...] [options]" */
const char *help_synopsis(struct arena *arena, const struct command *command);
/* "-o, --output FILE" */
const char *help_param_form(struct arena *arena, const struct param *param);
/* Its help, with its choices and its default. */
const char *help_param_text(struct arena *arena, const struct param *param);

struct help_group {
    const char *title;
    VECTOR(const struct param *) params;
};

typedef VECTOR(struct help_group) help_group_list;

/* The command's parameters by group, without those that are shadowed. */
help_group_list help_groups(struct arena *arena, const struct command *command);
