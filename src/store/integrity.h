/* Whether the store's files are as they were written, and what to do if they are not. */
#pragma once

#include "store/store.h"

/* Notes the size and checksum of a file that was just written. */
int store_seal_file(struct arena *arena, const struct store *store, struct store_file *file,
                    struct error *err);
/* Reads all of the file, and sets file->damage if it is not sound. Fails only if that cannot be
 * told. A file from before checksums is sound if it is there. */
int store_examine_file(struct arena *arena, const struct store *store, struct store_file *file,
                       struct error *err);
/* The error for a damaged file: its name, the dates affected and the remedy. */
int store_damage_error(struct arena *arena, const struct store *store, enum store_table table,
                       const struct store_file *file, struct error *err);

/* Fails unless FILES are sound. Where they are large, one that this user has lately found sound is
 * not read again, unless it was touched since. */
int store_verify_files(struct arena *arena, const struct store *store, enum store_table table,
                       const store_file_list *files, struct error *err);
/* Reads every file of every table, and gives a message for each damaged one. */
int store_find_damage(struct arena *arena, const struct store *store, text_list *messages,
                      struct error *err);
