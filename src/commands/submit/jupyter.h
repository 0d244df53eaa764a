/* --jupyter: JupyterLab as a batch's one task, and the way to it. */
#pragma once

#include "commands/submit/scripts.h"
#include "commands/submit/status.h"

/* It tries further ports if that one is taken. HOSTNAME may be a name that only Slurm knows. */
#define JUPYTER_COMMAND \
    "jupyter-lab --no-browser --ip=\"$(uname -n)\" --port=$((30000 + RANDOM % 2000))"

/* Adds a fresh token to the setting, and a place in the batch's folder for the server's record. */
int jupyter_set_up(struct arena *arena, const char *batch_folder, struct task_setting *setting,
                   struct error *err);
/* Says in DOC how to reach the batch's server, and returns whether it has one. */
bool jupyter_report(const struct batch *batch, struct document *doc);
/* Waits until the server is up, and reports it. Fails if its task ends first. */
int jupyter_await(struct request *request, struct batch *batch, struct document *doc,
                  struct error *err);
