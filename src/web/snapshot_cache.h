/* The one snapshot that all viewers share. A thread of its own renews it: only while someone
 * looks, and at most once an interval. */
#pragma once

#include "model/snapshot.h"

struct snapshot_cache;

typedef int snapshot_reader(void *context, struct arena *arena, const struct snapshot **snapshot,
                            struct error *err);

struct cached_snapshot {
    const struct snapshot *snapshot; /* the last good one; NULL if there never was one */
    double age_s;
    const char *trouble; /* why it is old or missing; NULL if it is current */
    uint64_t serial;     /* changes with every reading, good or bad */
    int64_t number;      /* of the snapshot, for snapshot_cache_find() */
};

/* The arena stops it, waiting for a reading that is under way. */
struct snapshot_cache *snapshot_cache_start(struct arena *arena, double interval_s,
                                            snapshot_reader *read, void *context);
/* The snapshot stays for as long as ARENA does. A reading that is due is begun; this waits for it
 * only briefly, and only if what there is has gone stale. */
struct cached_snapshot snapshot_cache_get(struct snapshot_cache *snapshots, struct arena *arena);

/* The snapshot of that number if it is the latest or the one before, so that a page can ask several
 * questions about one moment. Otherwise as snapshot_cache_get(). */
struct cached_snapshot snapshot_cache_find(struct snapshot_cache *snapshots, int64_t number,
                                           struct arena *arena);
