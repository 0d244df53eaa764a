#include "store/partial_spans.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"

#include <sys/param.h>

static bool of_one_cluster(const struct fetched_span *a, const struct fetched_span *b)
{
    return text_equal(a->scheduler, b->scheduler) &&
           (!a->cluster || !b->cluster || text_equal(a->cluster, b->cluster));
}

static void add_part(struct arena *arena, fetched_spans *spans, struct fetched_span span,
                     int64_t since, int64_t until)
{
    span.since = MAX(span.since, since);
    span.until = MIN(span.until, until);
    if (span.since < span.until)
        *VECTOR_PUSH(arena, *spans) = span;
}

static fetched_spans without(struct arena *arena, fetched_spans spans,
                             const struct fetched_span *hole)
{
    fetched_spans rest = {0};

    VECTOR_EACH (span, spans) {
        bool meets = of_one_cluster(span, hole) && hole->since < hole->until;

        add_part(arena, &rest, *span, 0, meets ? hole->since : INT64_MAX);
        if (meets)
            add_part(arena, &rest, *span, hole->until, INT64_MAX);
    }
    return rest;
}

static void join(struct arena *arena, fetched_spans *spans, struct fetched_span span)
{
    size_t kept = 0;

    VECTOR_EACH (other, *spans) {
        if (of_one_cluster(other, &span) && text_equal(other->view, span.view) &&
            other->since <= span.until && other->until >= span.since) {
            span.since = MIN(span.since, other->since);
            span.until = MAX(span.until, other->until);
        } else {
            spans->items[kept++] = *other;
        }
    }
    spans->count = kept;
    *VECTOR_PUSH(arena, *spans) = span;
}

void partial_spans_update(struct arena *arena, struct store *store, struct fetched_span span)
{
    fetched_spans whole = store->fetched, added = {&span, 1, 1};

    if (!span.view) {
        store->partial = without(arena, store->partial, &span);
        return;
    }
    VECTOR_EACH (partial, store->partial)
        whole = without(arena, whole, partial);
    VECTOR_EACH (had, whole)
        added = without(arena, added, had);
    VECTOR_EACH (part, added)
        join(arena, &store->partial, *part);
}

void partial_spans_forget(struct arena *arena, struct store *store, const char *cluster,
                          int64_t since, int64_t until)
{
    const fetched_spans before = store->partial;

    VECTOR_EACH (span, before)
        store->partial =
            without(arena, store->partial,
                    &(struct fetched_span){span->scheduler, cluster, known_or(since, 0),
                                           known_or(until, INT64_MAX)});
}

fetched_spans partial_spans_unseen(struct arena *arena, const struct store *store,
                                   struct fetched_span span)
{
    fetched_spans unseen = {0};

    VECTOR_EACH (partial, store->partial) {
        if (!of_one_cluster(partial, &span))
            continue;
        unseen = without(arena, unseen, partial);
        add_part(arena, &unseen, *partial, span.since, span.until);
    }
    VECTOR_EACH (partial, store->partial) {
        if (text_equal(partial->view, span.view))
            unseen = without(arena, unseen, partial);
    }
    return unseen;
}

text_list partial_spans_notes(struct arena *arena, const struct store *store, const char *clusters,
                              int64_t since, int64_t until)
{
    fetched_spans shown = {0};
    text_list notes = {0};
    struct map told = {0};

    VECTOR_EACH (span, store->partial) {
        if (!clusters || !span->cluster || text_in_list(clusters, span->cluster))
            add_part(arena, &shown, *span, known_or(since, 0), known_or(until, INT64_MAX));
    }
    VECTOR_EACH (span, shown) {
        int64_t first = span->since, last = span->until;

        if (!map_add(arena, &told, span->view))
            continue;
        VECTOR_EACH (other, shown) {
            first = text_equal(other->view, span->view) ? MIN(first, other->since) : first;
            last = text_equal(other->view, span->view) ? MAX(last, other->until) : last;
        }
        *VECTOR_PUSH(arena, notes) = arena_printf(
            arena,
            "This view is partial: between %s and %s, ingest got only %s. An ingest that sees "
            "all jobs fills in the rest.",
            time_format(arena, first), time_format(arena, last), span->view);
    }
    return notes;
}

bool partial_spans_read(struct arena *arena, const json_t *entries, fetched_spans *spans)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        struct fetched_span span = {json_text_at(entry, "scheduler"),
                                    json_text_at(entry, "cluster"), json_integer_at(entry, "since"),
                                    json_integer_at(entry, "until"), json_text_at(entry, "view")};

        if (!span.scheduler || !span.view || span.since < 0 || span.until < span.since)
            return false;
        *VECTOR_PUSH(arena, *spans) = span;
    }
    return true;
}

json_t *partial_spans_json(const fetched_spans *spans)
{
    json_t *entries = json_array();

    VECTOR_EACH (span, *spans)
        json_array_append_new(entries,
                              json_pack("{ss ss? so so ss}", "scheduler", span->scheduler,
                                        "cluster", span->cluster, "since", json_known(span->since),
                                        "until", json_known(span->until), "view", span->view));
    return entries;
}
