/* Taking rows out of the store. Readers see nothing of it until store_commit(). */
#pragma once

#include "store/store_writer.h"

/* A row goes if it meets all that is set. A table that has no column for one of them keeps its
 * rows. */
struct forgetting {
    const char *clusters, *users; /* comma lists, or NULL */
    int64_t since, until;         /* UNKNOWN leaves an end open */
};

/* SQL that is true for the table's rows that go, or NULL if it keeps them all. A run lies in the
 * span if it started there; another row if all its times do. */
const char *forgetting_condition(struct arena *arena, const struct forgetting *what,
                                 enum store_table table);
/* Forgets for good: nothing can be undone afterwards, and of a person no copy stays in the folder.
 */
int store_forget(struct store_writer *writer, const struct forgetting *what, struct error *err);
/* Returns to store.undo, which must be there. */
int store_undo(struct store_writer *writer, struct error *err);
