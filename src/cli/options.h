/* From the words of a command line to a command and its values. */
#pragma once

#include "request/command.h"

/* Finds the command that WORDS name, wherever the options stand, and takes its name out of them.
 * With only the first word of a family, such as "report", gives NULL and sets *FAMILY; with no
 * command at all, both are NULL. */
int options_find_command(struct arena *arena, text_list *words, const struct command **command,
                         const char **family, struct error *err);
/* The command that muster is when it is called by this name, or NULL. */
const struct command *options_linked_command(const char *program);
/* The parameter whose value must follow WORD, or NULL. */
const struct param *options_awaiting_value(const struct args *args, const char *word);
int options_parse(struct args *args, const text_list *words, struct error *err);
