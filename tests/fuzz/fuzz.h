/* What the fuzz targets share. Each defines fuzz_one(). */
#pragma once

#include "base/error.h"
#include "model/run.h"
#include "request/command.h"

/* TEXT is a copy that may be cut up, with a NUL after LENGTH. The arena lasts for this input. */
void fuzz_one(struct arena *arena, char *text, size_t length);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A private folder for a target that reads files. It is emptied for each input. */
const char *fuzz_folder(struct arena *arena);
/* Builds the command that LINE names, on SNAPSHOT if that is not NULL, and renders it. */
void fuzz_show(struct arena *arena, const text_list *line, const struct snapshot *snapshot);
/* Shows a snapshot in each live view. */
void fuzz_show_snapshot(struct arena *arena, const struct snapshot *snapshot);
/* Takes every run and every rejected record. */
extern struct run_sink fuzz_sink;
