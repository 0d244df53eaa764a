#include "request/report_cover.h"

#include "base/buffer.h"
#include "base/text.h"
#include "request/report.h"

/* An hourly ingest is always a little behind, which is not worth a word. */
#define MOST_UNMENTIONED_SHARE 0.01
enum { MOST_GAPS_NAMED = 3 };

const char *report_covered_part(struct arena *arena, const struct history *history)
{
    struct window extent = coverage_extent(history->coverage), window = history->window;

    if (!known(extent.since) ||
        (known(window.since) && known(window.until) &&
         (double)(extent.until - extent.since) >=
             (1 - MOST_UNMENTIONED_SHARE) * (double)(window.until - window.since)))
        return NULL;
    return window_describe(arena, &extent);
}

static void note_gaps(struct document *doc, const window_list *gaps)
{
    text_list named = {0};

    for (size_t i = 0; i < gaps->count && i < MOST_GAPS_NAMED; i++)
        *VECTOR_PUSH(doc->arena, named) = window_describe(doc->arena, &gaps->items[i]);
    if (gaps->count > named.count)
        *VECTOR_PUSH(doc->arena, named) =
            arena_printf(doc->arena, "and %zu more", gaps->count - MOST_GAPS_NAMED);
    if (gaps->count)
        document_note(doc, "The history has %s, of which nothing is known: %s.",
                      gaps->count == 1 ? "a gap" : "gaps", text_join(doc->arena, &named, ", "));
}

int report_cover(const struct request *request, struct document *doc, struct history *history,
                 const char **clauses, struct error *err)
{
    struct arena *arena = request->arena;
    const struct coverage *coverage;
    struct buffer text = {0};
    const char *part;

    if (coverage_read(history, request->now, err) < 0)
        return -1;
    coverage = history->coverage;
    part = report_covered_part(arena, history);
    document_fact(doc, "Covered", part);
    if (part)
        buffer_printf(&text, " (the records cover %s)", part);
    if (coverage->clusters.count > 1) {
        document_fact(doc, "Clusters", text_join(arena, &coverage->clusters, ", "));
        buffer_printf(&text, "; clusters %s", text_join(arena, &coverage->clusters, ", "));
    }
    *clauses = buffer_finish(&text, arena);
    note_gaps(doc, &coverage->gaps);
    if (coverage->rejected_rows)
        document_note(doc,
                      "Ingest rejected %s of sources that reach into this window, so jobs may be "
                      "missing; the store's rejects/ has the rows.",
                      count_of(arena, coverage->rejected_rows, "row"));
    if (coverage->overruns)
        document_note(
            doc,
            "%s ran far past the time limit, as when accounting loses a job's end. Such a "
            "run counts up to its limit, which leaves out %s GPU hours and %s CPU hours.",
            count_of(arena, coverage->overruns, "record"),
            report_hours(arena, coverage->overrun_gpu_hours),
            report_hours(arena, coverage->overrun_cpu_hours));
    return 0;
}
