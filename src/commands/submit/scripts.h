/* The shell scripts of a batch. NUM.sh holds its command as it was typed, so that no scheduler's
 * quoting ever touches it, and it can be edited or run by hand. */
#pragma once

#include "base/error.h"
#include "model/batch.h"

#define SHELL_NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* What surrounds a command. Paths are absolute, and spelled as the nodes see them. */
struct task_setting {
    const char *work_folder;
    const char *batch_folder;
    const char *venv;
    const char *conda;
    const char *conda_name;
    const char *recorder, *recordings; /* the program and its folder; NULL records nothing */
    text_list variables;               /* NAME=VALUE */
    bool carry_long_variables;         /* ours of several lines, and functions such as `module` */
};

/* Writes NUM.sh for each of the batch's tasks, and what they share. COMMANDS has one for each. */
int scripts_write(struct arena *arena, const struct batch *batch,
                  const struct task_setting *setting, const text_list *commands, struct error *err);
/* Puts this release's run.sh into an earlier batch's folder, as job files count on its options. */
int scripts_renew_runner(struct arena *arena, const struct batch *batch, struct error *err);
/* The shell line that runs a program with exactly these arguments. */
const char *scripts_exact_command(struct arena *arena, text_list words);
/* The command of a task that is an interactive shell. */
const char *scripts_shell_command(const struct task_setting *setting);
/* The command in a task's script, or NULL if that cannot be read. */
const char *scripts_read_command(struct arena *arena, const struct batch *batch, int64_t task);
