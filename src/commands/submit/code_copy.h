/* The code that a batch runs: its commit, and with --snapshot a copy of it. */
#pragma once

#include "commands/submit/commands_file.h"
#include "document/document.h"
#include "model/batch.h"

struct code_copy {
    const char *top; /* of the git work tree */
    text_list files; /* that git tracks, from there */
    int64_t bytes;
    const char *folder; /* where tasks run: the copy's counterpart of the folder of submission */
};

/* Of the current folder, ending in "-dirty" if tracked files differ from it. NULL outside git. */
const char *code_commit(struct arena *arena);

/* Lists what would be copied, and refuses a tree of more than MOST_BYTES. Changes nothing. */
int code_copy_plan(const struct batch *batch, const struct commands *commands, int64_t most_bytes,
                   struct code_copy *copy, struct document *doc, struct error *err);
/* Into the batch's folder. What git does not track, such as data, is linked to. */
int code_copy_make(struct arena *arena, const struct batch *batch, const struct code_copy *copy,
                   struct error *err);
