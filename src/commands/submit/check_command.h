/* The mistakes in a command or its environment that would fail it the moment it starts. Whatever
 * cannot be judged without running the shell passes. */
#pragma once

#include "commands/submit/commands_file.h"
#include "commands/submit/scripts.h"

/* The words that start a shell line, less its assignments, as far as they are plain text. */
text_list command_plain_words(struct arena *arena, const char *line);
/* The script among such words, as in "python train.py" or "bash run.sh"; or NULL. */
const char *command_script(const text_list *words);

/* Keeps --output from replacing a file that a command names, such as its script. */
void commands_guard_files(const struct commands *commands);

/* Paths in SETTING are this machine's. Where tasks run IN_CONTAINERS, their PATH is not known. */
int check_commands(struct arena *arena, const struct commands *commands,
                   const struct task_setting *setting, bool in_containers, struct error *err);
