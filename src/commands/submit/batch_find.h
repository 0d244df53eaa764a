/* Where batches are kept, and which one a user means. */
#pragma once

#include "model/batch.h"
#include "request/command.h"

/* --condor-dir, for every command that deals with batches. */
#define BATCH_FOLDER_PARAM(purpose)                                                         \
    {                                                                                       \
        "condor-dir", PARAM_PATH, "DIR", .aliases = "batch-dir,jobs-dir", .help = (purpose) \
    }

/* PATH from the root, without links as far as it exists. A leading "~/" is the home folder. */
const char *path_resolve(struct arena *arena, const char *path);
/* The folder that the request or the configuration names for batches, or NULL. */
const char *batches_folder(const struct request *request);
/* So that `muster batch` finds the batches in PARENT from anywhere. A failure does no harm. */
void batches_remember(struct arena *arena, const char *parent);

/* The caller's batches, newest first: those in --condor-dir, or else all that are known. Those
 * that cannot be read get a note in DOC, which may be NULL. */
batch_list batches_find(struct request *request, struct document *doc);
/* WANTED is a folder's path or name, a batch's name or a job id; NULL is the latest batch. */
int batch_find(struct request *request, const char *wanted, struct batch **batch,
               struct error *err);
