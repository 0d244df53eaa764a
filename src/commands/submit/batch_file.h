/* A batch's record in its folder: batch.json, and parts.jsonl, to which a line is added before and
 * after each call to the scheduler. docs/batch.md has the format. */
#pragma once

#include "base/error.h"
#include "model/batch.h"

enum { BATCH_FORMAT = 2, BATCH_MOST_TASKS = 1000000 };

/* Sets the id, the folder within PARENT and the time of a batch whose user is set. */
void batch_name_folder(struct arena *arena, struct batch *batch, const char *parent, int64_t now);
int batch_make_folder(struct arena *arena, const struct batch *batch, struct error *err);
bool batch_is_in(struct arena *arena, const char *folder);

int batch_save(struct arena *arena, const struct batch *batch, struct error *err);
/* Records the present state of one of its parts. */
int batch_save_part(struct arena *arena, const struct batch *batch, size_t index,
                    struct error *err);
/* Records the parts that were found in the queue, which will forget them. */
int batch_save_found(struct arena *arena, const struct batch *batch, struct error *err);
int batch_load(struct arena *arena, const char *folder, struct batch **batch, struct error *err);
/* Keeps others from changing the batch until ARENA is destroyed. A batch that was loaded before
 * may be out of date by then. */
int batch_lock(struct arena *arena, const struct batch *batch, struct error *err);
