#include "request/matching.h"

#include "request/live_source.h"

/* The scheduler tries each job on every slot. */
enum { MOST_KINDS = 50 };

typedef VECTOR(struct analysis) analysis_list;

static analysis_list first_of_each_kind(struct document *doc, const job_list *jobs)
{
    analysis_list analyses = {0};
    struct map kinds = {0};

    VECTOR_EACH (item, *jobs) {
        const struct job *job = *item;

        if (!job->id || job->phase != JOB_WAITING || cause_stated(job) == CAUSE_HELD ||
            !map_add(doc->arena, &kinds, diagnoser_kind(doc->arena, job)))
            continue;
        if (analyses.count == MOST_KINDS) {
            document_note(doc,
                          "Only %d kinds of waiting job were tried on the machines; "
                          "'muster why JOB' tries any other.",
                          MOST_KINDS);
            break;
        }
        *VECTOR_PUSH(doc->arena, analyses) = (struct analysis){job, .machines = UNKNOWN};
    }
    return analyses;
}

static const char *clause_text(struct arena *arena, const struct clause *clause)
{
    return clause->values ? arena_printf(arena, "%s, where %s", clause->text, clause->values)
                          : clause->text;
}

static void inform(struct diagnoser *diagnoser, const struct analysis *analysis)
{
    const struct clause *unmet = NULL;

    VECTOR_EACH (clause, analysis->clauses) {
        if (!clause->machines && (!unmet || (clause->never && !unmet->never)))
            unmet = clause;
    }
    if (unmet)
        diagnoser_add_unmet(diagnoser, analysis->job,
                            (struct unmet){clause_text(diagnoser->arena, unmet), unmet->never});
}

struct matching matching_take(struct request *request, struct document *doc,
                              struct diagnoser *diagnoser, const job_list *jobs)
{
    const struct adviser *adviser = adviser_of(diagnoser->snapshot);
    const struct scheduler *scheduler;
    struct matching matching = {0};
    struct runner runner = {0};
    struct error err = {0};
    analysis_list analyses;

    if (!adviser->analyse || request->snapshot)
        return matching;
    analyses = first_of_each_kind(doc, jobs);
    if (analyses.count && (request_scheduler(request, &runner, &scheduler, &err) < 0 ||
                           adviser->analyse(&runner, analyses.items, analyses.count, &err) < 0))
        document_note(doc, "Which machines suit the waiting jobs is not known: %s.", err.text);
    VECTOR_EACH (analysis, analyses) {
        *map_place(doc->arena, &matching.analyses, diagnoser_kind(doc->arena, analysis->job)) =
            analysis;
        inform(diagnoser, analysis);
    }
    matching.commands = runner.commands;
    return matching;
}

const struct analysis *matching_of(const struct matching *matching, struct arena *arena,
                                   const struct job *job)
{
    return matching->analyses.count ? map_get(&matching->analyses, diagnoser_kind(arena, job))
                                    : NULL;
}
