/* Says in words what a change does, and how far to trust that. */
#include "base/text.h"
#include "commands/whatif/answer.h"
#include "query/prices.h"

#include <math.h>

/* A replay is poor if its mean wait is off by more than this factor, or if it lacks this share of
 * the jobs that ran. */
#define POOR_MISMATCH 1.5
#define POOR_LOST_SHARE 0.1
/* A scheduler takes about this long to start a job that need not wait. */
#define STARTING_S 30.0

double study_mismatch(const struct study *study)
{
    double recorded_s = study->recorded.all.mean_wait_s;
    double replayed_s = study->replayed.outcome.all.mean_wait_s;

    if (isnan(recorded_s) || isnan(replayed_s))
        return NAN;
    return fmax(fmax(recorded_s, replayed_s) / fmax(fmin(recorded_s, replayed_s), STARTING_S), 1);
}

static int64_t lost_jobs(const struct study *study)
{
    return study->replayed.outcome.unplaced + study->past.undescribed;
}

static bool loses_many(const struct study *study)
{
    return (double)lost_jobs(study) >
           POOR_LOST_SHARE * (double)(lost_jobs(study) + study->replayed.outcome.all.jobs);
}

bool study_is_rough(const struct study *study)
{
    return !(study_mismatch(study) <= POOR_MISMATCH) || loses_many(study);
}

static struct range widened(struct range range, double value)
{
    return (struct range){fmin(range.low, value), fmax(range.high, value)};
}

struct range outcome_range(const struct outcome *outcome)
{
    struct range range = {outcome->all.mean_wait_s, outcome->all.mean_wait_s};

    VECTOR_EACH (each, outcome->perturbed)
        range = widened(range, each->wait_s);
    return outcome->perturbed.count ? range : (struct range){NAN, NAN};
}

/* Of the change in per cent, each perturbed replay against its twin. */
static struct range change_range(const struct outcome *before, const struct outcome *after)
{
    struct range range =
        widened((struct range){NAN, NAN}, after->all.mean_wait_s / before->all.mean_wait_s);

    for (size_t i = 0; i < before->perturbed.count; i++)
        range =
            widened(range, after->perturbed.items[i].wait_s / before->perturbed.items[i].wait_s);
    return (struct range){100 * (range.low - 1), 100 * (range.high - 1)};
}

double study_hours_saved(const struct study *study, const struct outcome *changed)
{
    const struct figures *before = &study->replayed.outcome.all;

    if (changed->all.jobs != before->jobs || study_is_rough(study))
        return NAN;
    return (before->wait_s - changed->all.wait_s) / (double)HOUR_S;
}

const char *wait_words(struct arena *arena, double seconds)
{
    if (seconds < 100)
        return count_of(arena, llround(seconds), "second");
    if (seconds < 10 * MINUTE_S)
        return arena_printf(arena, "%s minutes", real_format(arena, seconds / MINUTE_S, 1));
    if (seconds < HOUR_S)
        return count_of(arena, llround(seconds / MINUTE_S), "minute");
    return arena_printf(arena, "%s hours", real_format(arena, seconds / HOUR_S, 1));
}

const char *ratio_words(struct arena *arena, double after_s, double before_s)
{
    double ratio = after_s == before_s ? 1 : after_s / before_s;

    if (ratio < 0.1)
        return "less than a tenth as long";
    if (ratio > 10)
        return "more than ten times as long";
    if (fabs(ratio - 1) < 0.05)
        return "about as long";
    return arena_printf(arena, "roughly %.*f times as long", ratio < 3, ratio);
}

static const char *changes_words(struct arena *arena, text_list changes)
{
    const char *last = changes.items[--changes.count];

    return changes.count ? arena_printf(arena, "%s and %s", text_join(arena, &changes, ", "), last)
                         : last;
}

static const char *match_words(struct arena *arena, const struct study *study)
{
    return arena_printf(arena, "its mean wait is %s, and the recorded one %s",
                        wait_words(arena, study->replayed.outcome.all.mean_wait_s),
                        wait_words(arena, study->recorded.all.mean_wait_s));
}

static const char *closeness_words(struct arena *arena, const struct study *study)
{
    double tenths = ceil(10 * study_mismatch(study) - 1e-9);

    return tenths <= 11 ? "closely" : arena_printf(arena, "within a factor of %.1f", tenths / 10);
}

static void say_doubt(struct document *doc, const struct study *study)
{
    const char *advice = "Take any change only as a rough ratio.";

    if (loses_many(study))
        document_text(
            doc, "The replay matches the record poorly: it lacks %s of the %s that ran. %s",
            count_format(doc->arena, lost_jobs(study)),
            count_of(doc->arena, lost_jobs(study) + study->replayed.outcome.all.jobs, "job"),
            advice);
    else if (isnan(study_mismatch(study)))
        document_text(doc, "The history records no waits, so the replay cannot be checked. %s",
                      advice);
    else
        document_text(doc, "The replay matches the record poorly: %s. %s",
                      match_words(doc->arena, study), advice);
}

static const char *effect_words(struct arena *arena, const struct study *study)
{
    const struct outcome *before = &study->baseline->outcome, *after = &study->changed->outcome;
    double before_s = before->all.mean_wait_s, after_s = after->all.mean_wait_s;
    struct range range = change_range(before, after);

    if (isnan(after_s))
        return "no job could run";
    if (study_is_rough(study))
        return arena_printf(arena, "jobs would wait %s as in the replay",
                            ratio_words(arena, after_s, before_s));
    if (after_s == before_s)
        return arena_printf(arena, "the mean wait would stay at %s", wait_words(arena, after_s));
    if (!isfinite(range.low) || !isfinite(range.high))
        return arena_printf(arena, "the mean wait would go from %s to %s",
                            wait_words(arena, before_s), wait_words(arena, after_s));
    return arena_printf(
        arena, "the mean wait would %s from %s to %s (%+.0f%% to %+.0f%% over %zu replays)",
        range.low < 0 && range.high > 0 ? "not clearly change: it goes"
        : after_s < before_s            ? "fall"
                                        : "rise",
        wait_words(arena, before_s), wait_words(arena, after_s), range.low, range.high,
        before->perturbed.count + 1);
}

static bool leaves_added_nodes_unused(const struct study *study)
{
    VECTOR_EACH (node, study->changed->site.nodes) {
        if (node->is_added)
            return !study->changed->outcome.jobs_on_added_nodes;
    }
    return false;
}

static void say_change(struct document *doc, const struct study *study)
{
    int64_t shut_out = study->changed->outcome.unplaced - study->replayed.outcome.unplaced;
    struct arena *arena = doc->arena;

    document_text(doc, "With %s, %s%s.", changes_words(arena, study->changes),
                  shut_out > 0 && study->changed->outcome.all.jobs
                      ? arena_printf(arena, "%s could not run at all; for the others, ",
                                     count_of(arena, shut_out, "job"))
                      : "",
                  effect_words(arena, study));
    if (leaves_added_nodes_unused(study))
        document_text(doc, "No job ran on the added nodes: none needed them, or none could use "
                           "their partition, type of GPU or account. For a new type of GPU that "
                           "would take over another's jobs, add nodes of that other type.");
}

static void say_cost(struct document *doc, const struct study *study)
{
    const struct prices *prices = study->past.history->prices;
    double saved_h = study_hours_saved(study, &study->changed->outcome);
    struct arena *arena = doc->arena;
    const char *worth = "";

    if (isnan(study->cost) || study->cost == 0)
        return;
    if (saved_h > 0 && study->cost > 0)
        worth = arena_printf(arena, ", and saves %s hours of waiting: %s for each",
                             real_format(arena, saved_h, saved_h < 10),
                             price_format(arena, prices, study->cost / saved_h));
    else if (saved_h < 0)
        worth = arena_printf(arena, ", and adds %s hours of waiting",
                             real_format(arena, -saved_h, saved_h > -10));
    document_text(doc, "At the configured prices that costs %s %s over these %s%s.",
                  price_format(arena, prices, fabs(study->cost)), study->cost > 0 ? "more" : "less",
                  duration_format(arena, study->past.closes - study->past.workload.opens), worth);
}

void answer_verdict(struct document *doc, const struct study *study)
{
    if (study_is_rough(study))
        say_doubt(doc, study);
    if (study->changes.count) {
        say_change(doc, study);
        say_cost(doc, study);
    }
    answer_winners(doc, study);
    if (!study_is_rough(study))
        document_text(doc, "The replay matches the record %s: %s.",
                      closeness_words(doc->arena, study), match_words(doc->arena, study));
    if (!study->changes.count && !study->steps.count)
        document_text(doc, "Nothing was changed; try --add-nodes, --cap, --load or --cut-waste.");
}

static void note_left_out(struct document *doc, const struct study *study)
{
    const struct {
        int64_t count;
        const char *cause;
    } causes[] = {
        {study->past.never_started, "never started"},
        {study->past.undescribed, "with no recorded time, length or size"},
        {study->replayed.outcome.unplaced, "that fit none of the known nodes"},
    };
    text_list parts = {0};

    for (size_t i = 0; i < ARRAY_LEN(causes); i++) {
        if (causes[i].count)
            *VECTOR_PUSH(doc->arena, parts) =
                arena_printf(doc->arena, "%s %s%s", count_of(doc->arena, causes[i].count, "job"),
                             i ? "" : "that ", causes[i].cause);
    }
    if (parts.count)
        document_note(doc, "Could not be replayed: %s.", text_join(doc->arena, &parts, "; "));
}

static void note_closures(struct document *doc, const closure_list *closures)
{
    int64_t closed_s = 0;

    VECTOR_EACH (closure, *closures)
        closed_s += closure->stretch.until - closure->stretch.from;
    if (closed_s)
        document_note(doc,
                      "The replays keep the cluster closed for the %s in which nothing ran though "
                      "several people waited.",
                      wait_words(doc->arena, (double)closed_s));
}

static void note_curfews(struct document *doc, const struct curfews *curfews)
{
    int64_t hours = 0;

    for (int hour = 0; hour < WEEK_HOURS; hour++)
        hours += curfews->classes[hour] != 0;
    if (hours)
        document_note(doc,
                      "In %s of the week, jobs with some long time limits waited but hardly ever "
                      "started; the replays hold them back then too.",
                      count_of(doc->arena, hours, "hour"));
}

void answer_notes(struct document *doc, const struct study *study)
{
    const struct past *past = &study->past;

    note_left_out(doc, study);
    if (!past->knows_limits || !past->knows_outages)
        document_note(doc,
                      "The history records no %s, so the replays have none; 'muster ingest' on the "
                      "cluster keeps them.",
                      past->knows_limits    ? "outages"
                      : past->knows_outages ? "caps"
                                            : "caps or outages");
    if (study->rules == &replay_by_age)
        document_note(
            doc,
            "The replays start jobs in order of age, as fair share does not match the record.");
    if (study->rules->heeds_closures) {
        note_closures(doc, &past->site.closures);
        note_curfews(doc, &past->site.curfews);
    }
    document_note(
        doc, "People submit more when the queue gets shorter, so a real gain will be smaller.");
}
