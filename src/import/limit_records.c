#include "import/limit_records.h"

#include "base/text.h"
#include "model/limit.h"

#include <sys/param.h>

static bool is_unchanged(const struct limit *stored, const struct limit *seen)
{
    return stored && stored->most == seen->most && text_equal(stored->parent, seen->parent) &&
           text_equal(stored->flags, seen->flags);
}

int site_keep_limits(struct intake *intake, const struct snapshot *snapshot, const char *cluster,
                     int64_t now, struct error *err)
{
    struct store_writer *writer = intake->writer;
    struct arena *arena = intake->arena;
    small_table *rows = &intake->small_tables[STORE_LIMITS];
    int64_t last_seen = UNKNOWN;
    struct map in_force = {0};
    limit_list seen;

    if ((snapshot->parts & SNAPSHOT_POLICY) != SNAPSHOT_POLICY)
        return 0;
    rows->count = writer ? 0 : rows->count;
    if (writer &&
        small_table_read(arena, writer->database, &writer->store, STORE_LIMITS, rows, err) < 0)
        return -1;
    VECTOR_EACH (row, *rows) {
        const struct limit *limit = *row;

        if (text_equal(limit->cluster, cluster))
            last_seen = MAX(last_seen, limit->last_seen);
    }
    if (now < last_seen)
        return 0;
    VECTOR_EACH (row, *rows) {
        struct limit *limit = *row;

        if (text_equal(limit->cluster, cluster) && limit->last_seen == last_seen)
            *map_place(arena, &in_force, limit_key(arena, limit)) = limit;
    }
    seen = limits_of_policy(arena, &snapshot->policy);
    VECTOR_EACH (limit, seen) {
        struct limit *stored = map_get(&in_force, limit_key(arena, limit));

        limit->cluster = cluster;
        limit->first_seen = limit->last_seen = now;
        if (is_unchanged(stored, limit))
            stored->last_seen = now;
        else
            *VECTOR_PUSH(arena, *rows) = limit;
    }
    return writer ? small_table_write(writer, STORE_LIMITS, rows, err) : 0;
}
