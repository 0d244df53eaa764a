/* Fetched time for which the scheduler showed only some of its jobs, and whose view that was. */
#pragma once

#include "base/json.h"
#include "store/store.h"

/* Before SPAN joins the fetched ones. A whole view ends partial ones, and never becomes partial. */
void partial_spans_update(struct arena *arena, struct store *store, struct fetched_span span);
/* As store_forget_fetched(). */
void partial_spans_forget(struct arena *arena, struct store *store, const char *cluster,
                          int64_t since, int64_t until);
/* The partial time within SPAN, of its cluster, that its view has not seen and could add to. */
fetched_spans partial_spans_unseen(struct arena *arena, const struct store *store,
                                   struct fetched_span span);
/* A sentence for each partial view between SINCE and UNTIL, which may be UNKNOWN. CLUSTERS is a
 * comma list, or NULL for all. */
text_list partial_spans_notes(struct arena *arena, const struct store *store, const char *clusters,
                              int64_t since, int64_t until);

/* For the manifest. Reading gives false if an entry is not valid. */
bool partial_spans_read(struct arena *arena, const json_t *entries, fetched_spans *spans);
json_t *partial_spans_json(const fetched_spans *spans);
