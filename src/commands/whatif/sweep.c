/* Waits against added nodes, as a table and a curve. */
#include "commands/whatif/answer.h"
#include "request/report.h"

#include <math.h>
#include <sys/param.h>

#define KNEE_SHARE 0.8

static const struct column columns[] = {
    {"nodes_added", COLUMN_COUNT, 0, "on top of the other changes"},
    {"gpus_added", COLUMN_COUNT, COLUMN_OPTIONAL, "in those nodes"},
    {"mean_wait_h", COLUMN_NUMBER, COLUMN_DETAIL, "the mean of the hours from eligible to start"},
    {"median_wait_h", COLUMN_NUMBER, COLUMN_DETAIL, "half of the jobs waited less"},
    {"p90_wait_h", COLUMN_NUMBER, COLUMN_DETAIL, "nine in ten jobs waited less"},
    {"mean_wait_s", COLUMN_SECONDS, 0, "the mean wait in seconds"},
    {"p90_s", COLUMN_SECONDS, COLUMN_MINOR, "the 90th percentile in seconds"},
    {"mean_low_s", COLUMN_SECONDS, COLUMN_DETAIL, "the least mean wait of the perturbed replays"},
    {"mean_high_s", COLUMN_SECONDS, COLUMN_DETAIL, "the greatest"},
    {"of_replay_pct", COLUMN_PERCENT, 0,
     "the mean wait as a share of that in the replay as it was"},
    {"hours_saved", COLUMN_NUMBER, COLUMN_OPTIONAL, "of waiting, against that replay"},
    {"cost", COLUMN_NUMBER, COLUMN_OPTIONAL,
     "of the nodes added less those removed, over the window"},
    {"cost_per_hour", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR, "for each hour saved"},
    {"shut_out", COLUMN_COUNT, COLUMN_OPTIONAL,
     "jobs that could not run, and are not in the waits"},
};

static double wait_of(const struct step *step)
{
    return step->scenario->outcome.all.mean_wait_s;
}

/* The first that runs as many jobs as the last. The waits of those before it do not compare. */
static const struct step *first_whole_step(const struct study *study)
{
    const struct step *step = study->steps.items, *last = step + study->steps.count - 1;

    while (step->scenario->outcome.unplaced > last->scenario->outcome.unplaced)
        step++;
    return step;
}

const struct step *sweep_knee(const struct study *study)
{
    const struct step *step = first_whole_step(study);
    double first_s = wait_of(step), best_s = first_s;

    for (const struct step *each = step; each < study->steps.items + study->steps.count; each++)
        best_s = fmin(best_s, wait_of(each));
    while (first_s - wait_of(step) < KNEE_SHARE * (first_s - best_s))
        step++;
    return step;
}

static int64_t gpus_added(const struct study *study, const struct step *step)
{
    return step->nodes * MAX(study->swept.gpus, 0);
}

static void add_chart(struct document *doc, const struct study *study)
{
    bool has_gpus = study->swept.gpus > 0, is_rough = study_is_rough(study);
    double unit_s = is_rough ? study->replayed.outcome.all.mean_wait_s / 100 : HOUR_S;
    struct chart *chart = document_chart(
        doc, "sweep", has_gpus ? "Mean wait against GPUs added" : "Mean wait against nodes added",
        CHART_LINE);
    struct series *series = chart_add_series(chart, "mean wait");

    chart->x = (struct axis){.label = has_gpus ? "GPUs added" : "nodes added"};
    chart->y = (struct axis){.label = is_rough ? "of the replay's mean wait" : "mean wait",
                             .unit = is_rough ? "%" : "h",
                             .from_zero = true};
    for (const struct step *step = first_whole_step(study);
         step < study->steps.items + study->steps.count; step++) {
        struct range range = outcome_range(&step->scenario->outcome);
        struct point *point = chart_add_point(
            chart, series, (double)(has_gpus ? gpus_added(study, step) : step->nodes),
            unit_s > 0 ? wait_of(step) / unit_s : NAN);

        point->low = unit_s > 0 ? range.low / unit_s : NAN;
        point->high = unit_s > 0 ? range.high / unit_s : NAN;
    }
}

void answer_sweep(struct document *doc, const struct study *study)
{
    const struct step *knee = sweep_knee(study),
                      *last = &study->steps.items[study->steps.count - 1];
    struct table *table;

    if (knee == first_whole_step(study))
        document_text(doc, "From %s up to %s, the wait does not get shorter.",
                      count_format(doc->arena, knee->nodes), last->words);
    else if (knee == last)
        document_text(doc, "The wait still falls at the end of the sweep; try a wider one.");
    else
        document_text(doc, "The knee is at %s: that gives most of what %s would.", knee->words,
                      count_format(doc->arena, last->nodes));
    add_chart(doc, study);
    table = DOCUMENT_TABLE(doc, "sweep", columns);
    VECTOR_EACH (step, study->steps) {
        const struct outcome *outcome = &step->scenario->outcome;
        double saved_h = study_hours_saved(study, outcome);
        struct range range = outcome_range(outcome);

        table_put_integer(table, step->nodes);
        table_put_integer(table, gpus_added(study, step));
        table_put_real(table, outcome->all.mean_wait_s / HOUR_S);
        table_put_real(table, outcome->all.median_wait_s / HOUR_S);
        table_put_real(table, outcome->all.p90_wait_s / HOUR_S);
        answer_put_seconds(table, outcome->all.mean_wait_s);
        answer_put_seconds(table, outcome->all.p90_wait_s);
        answer_put_seconds(table, range.low);
        answer_put_seconds(table, range.high);
        table_put_real(
            table, outcome->unplaced > study->replayed.outcome.unplaced
                       ? NAN
                       : report_percent(wait_of(step), study->replayed.outcome.all.mean_wait_s));
        table_put_real(table, saved_h);
        table_put_real(table, step->cost);
        table_put_real(table, saved_h > 0 && step->cost > 0 ? step->cost / saved_h : NAN);
        table_put_integer(table, MAX(outcome->unplaced - study->replayed.outcome.unplaced, 0));
    }
}
