#include "commands/setup/doctor_use.h"

#include "base/buffer.h"
#include "base/text.h"
#include "model/hostlist.h"
#include "request/history_source.h"
#include "request/live_use.h"

#include <math.h>

#define RECORDINGS_KEY "recordings.path"
enum { RECENT_DAYS = 30, MOST_NODES_NAMED = 8 };
/* Some jobs are always too young or too short to have been read. */
#define ENOUGH_PCT 90.0

/* How much of some whole each source covers. */
struct cover {
    VECTOR(struct share {
        const char *source;
        double amount;
    }) shares;
    double whole, covered;
};

static void cover_add(struct arena *arena, struct cover *cover, const char *source, double amount)
{
    size_t i = 0;

    cover->whole += amount;
    if (!source || amount <= 0)
        return;
    while (i < cover->shares.count && !text_equal(cover->shares.items[i].source, source))
        i++;
    if (i == cover->shares.count)
        VECTOR_PUSH(arena, cover->shares)->source = source;
    cover->shares.items[i].amount += amount;
    cover->covered += amount;
}

static double cover_pct(const struct cover *cover)
{
    return cover->whole > 0 ? 100 * cover->covered / cover->whole : NAN;
}

/* "80% of WHOLE (recorder 60%, prometheus 20%)". */
static const char *cover_text(struct arena *arena, const struct cover *cover, const char *whole)
{
    struct buffer shares = {0};

    VECTOR_EACH (share, cover->shares) {
        buffer_separate(&shares, ", ");
        buffer_add_text(&shares, share->source);
        if (cover->shares.count > 1)
            buffer_printf(&shares, " %.0f%%", 100 * share->amount / cover->whole);
    }
    return arena_printf(arena, "%.0f%% of %s%s", floor(cover_pct(cover)), whole,
                        shares.length ? arena_printf(arena, " (%s)", buffer_finish(&shares, arena))
                                      : "");
}

/* UNMEASURED gets the nodes of the jobs that have GPUs without a reading. */
static struct cover cover_now(struct use_places *places, const struct snapshot *snapshot,
                              text_list *unmeasured)
{
    struct use_question question = {.depth = USE_NOW, .quiet_span_s = DEFAULT_IDLE_AFTER_S};
    struct arena *arena = places->arena;
    const struct live_use *use;
    struct cover cover = {0};
    struct map seen = {0};

    VECTOR_EACH (job, snapshot->jobs) {
        if (text_equal(job->state, "RUNNING") && job->gpus > 0)
            *VECTOR_PUSH(arena, question.jobs) = job;
    }
    use = use_read_live(places, &question);
    for (size_t i = 0; i < question.jobs.count; i++) {
        const struct job *job = question.jobs.items[i];
        int64_t covered = use_gpus_covered(&use[i], places->now);

        covered = covered > job->gpus ? 0 : covered;
        cover_add(arena, &cover, use[i].gpu_source, (double)covered);
        cover_add(arena, &cover, NULL, (double)(job->gpus - covered));
        VECTOR_EACH (node, job->node_names) {
            if (covered < job->gpus && map_add(arena, &seen, *node))
                *VECTOR_PUSH(arena, *unmeasured) = *node;
        }
    }
    return cover;
}

/* A store that cannot be read has a check of its own. */
static struct cover cover_lately(struct request *request)
{
    struct window window = {request->now - RECENT_DAYS * DAY_S, request->now};
    struct cover cover = {0};
    struct history *history;
    struct error ignored;
    struct table *hours;
    struct store store;

    if (request_store(request, &store, &ignored) < 0 || !store.exists ||
        request_history_of(request, NULL, window, &(struct filter){0}, &history, &ignored) < 0 ||
        history_table(history, "commands/setup/doctor_use.sql", NULL, &hours, &ignored) < 0)
        return cover;
    for (size_t row = 0; row < table_rows(hours); row++)
        cover_add(request->arena, &cover, table_text(hours, row, "source"),
                  table_real(hours, row, "gpu_hours"));
    return cover;
}

static void check_sources(struct checkup *checkup, struct use_places *places)
{
    text_list found = {0};

    for (const struct use_source *const *source = use_sources; *source; source++) {
        const char *title = (*source)->find(places);
        struct error err = {0};

        if (title && (*source)->check && (*source)->check(places, &title, &err) < 0)
            checkup_add(checkup, (*source)->name, VERDICT_WARNING,
                        arena_printf(checkup->arena, "%s gives no readings: %s", title, err.text),
                        NULL);
        else if (title)
            *VECTOR_PUSH(checkup->arena, found) = title;
    }
    checkup_add(checkup, "sources", found.count ? VERDICT_OK : VERDICT_MISSING,
                found.count ? text_join(checkup->arena, &found, "; ") : "nothing measures jobs",
                NULL);
}

static const char *next_step(const struct request *request, const struct cover *now,
                             const struct cover *lately, const text_list *unmeasured)
{
    struct arena *arena = request->arena;
    bool has_recorder = false;

    VECTOR_EACH (share, now->shares)
        has_recorder |= text_equal(share->source, RECORDER_SOURCE);
    if (cover_pct(now) >= ENOUGH_PCT && cover_pct(lately) < ENOUGH_PCT && has_recorder)
        return "run 'muster ingest' daily, which takes the recordings into the history";
    if (!(cover_pct(now) < ENOUGH_PCT || cover_pct(lately) < ENOUGH_PCT))
        return NULL;
    if (!config_get(request->config, RECORDINGS_KEY))
        return "for all jobs, staff set " RECORDINGS_KEY " to a shared folder and run 'muster "
               "record --node' on each GPU node; your own need only 'muster record -- PROGRAM'";
    return arena_printf(arena, "run 'muster record --node' on %s",
                        unmeasured->count && unmeasured->count <= MOST_NODES_NAMED
                            ? hostlist_compress(arena, unmeasured)
                            : "each GPU node");
}

/* What the scheduler's own accounting lacks needs no remedy then. */
static void settle_schedulers_finding(struct checkup *checkup)
{
    VECTOR_EACH (finding, checkup->findings) {
        if (text_equal(finding->check, "GPU use") && finding->verdict != VERDICT_OK)
            *finding = (struct finding){finding->check, VERDICT_OK, "it is measured; see 'cover'"};
    }
}

void doctor_check_use(struct request *request, struct checkup *checkup,
                      const struct snapshot *snapshot)
{
    struct use_places places = request_use_places(request);
    struct cover now = {0}, lately = cover_lately(request);
    struct arena *arena = request->arena;
    text_list unmeasured = {0}, parts = {0};
    const char *step;

    if (snapshot->parts) {
        places.now = places.is_offline ? snapshot->time : places.now;
        places.cluster = snapshot->cluster;
        places.scheduler = scheduler_named(snapshot->scheduler);
        now = cover_now(&places, snapshot, &unmeasured);
    }
    check_sources(checkup, &places);
    if (lately.whole > 0)
        *VECTOR_PUSH(arena, parts) = cover_text(
            arena, &lately, arena_printf(arena, "the last %d days' GPU hours", RECENT_DAYS));
    if (now.whole > 0)
        *VECTOR_PUSH(arena, parts) = cover_text(
            arena, &now,
            arena_printf(arena, "the %s held now", count_of(arena, llround(now.whole), "GPU")));
    step = next_step(request, &now, &lately, &unmeasured);
    if (lately.whole > 0 && !step)
        settle_schedulers_finding(checkup);
    checkup_add(checkup, "cover",
                !parts.count ? VERDICT_UNKNOWN
                : step       ? VERDICT_MISSING
                             : VERDICT_OK,
                parts.count ? arena_printf(arena, "GPU use is measured for %s",
                                           text_join(arena, &parts, ", and "))
                            : "no GPU is held now, and the store has no recent GPU time",
                step);
}
