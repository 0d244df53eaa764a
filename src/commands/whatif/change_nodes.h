/* Adding and removing nodes, as people type it. */
#pragma once

#include "base/error.h"
#include "replay/site.h"

enum { MOST_ADDED_NODES = 100000 };

/* LIKE is a node's name, a type of GPU, or a shape such as gpus=8,type=h200; NULL stands for the
 * commonest node, with GPUs if any has some. */
int nodes_find_model(struct arena *arena, const struct site *site, const char *like,
                     struct node *model, struct error *err);
/* ACCOUNT may be NULL. Returns the change in words. */
const char *nodes_add(struct arena *arena, struct site *site, const struct node *model,
                      int64_t count, const char *account);
/* TEXT is N or N:LIKE. */
int nodes_parse_count(const char *text, int64_t *count, const char **like, struct error *err);
/* TEXT is N, N:LIKE or a host list. */
int nodes_remove(struct arena *arena, struct site *site, const char *text, const char **words,
                 struct error *err);
