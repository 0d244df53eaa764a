#include "request/matching.h"

#include "request/live_source.h"

/* The scheduler tries each job on every slot. */
enum { MOST_KINDS = 50 };

typedef VECTOR(struct analysis) analysis_list;

static analysis_list first_of_each_kind(struct arena *arena, const job_list *jobs, text_list *notes)
{
    analysis_list analyses = {0};
    struct map kinds = {0};

    VECTOR_EACH (item, *jobs) {
        const struct job *job = *item;

        if (!job->id || job->phase != JOB_WAITING || job_reason(job).cause == CAUSE_HELD ||
            !map_add(arena, &kinds, diagnoser_kind(arena, job)))
            continue;
        if (analyses.count == MOST_KINDS) {
            *VECTOR_PUSH(arena, *notes) =
                arena_printf(arena,
                             "Only %d kinds of waiting job were tried on the machines; "
                             "'muster why JOB' tries any other.",
                             MOST_KINDS);
            break;
        }
        *VECTOR_PUSH(arena, analyses) = (struct analysis){job, .machines = UNKNOWN};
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

struct matching matching_read(struct request *request, const struct snapshot *snapshot,
                              const job_list *jobs)
{
    const struct queue_helper *helper = queue_helper_of(snapshot);
    struct arena *arena = request->arena;
    const struct scheduler *scheduler;
    struct matching matching = {0};
    struct runner runner = {0};
    struct error err = {0};
    analysis_list analyses;

    if (!helper->analyse || request->snapshot)
        return matching;
    analyses = first_of_each_kind(arena, jobs, &matching.notes);
    if (analyses.count && (request_scheduler(request, &runner, &scheduler, &err) < 0 ||
                           helper->analyse(&runner, analyses.items, analyses.count, &err) < 0))
        *VECTOR_PUSH(arena, matching.notes) =
            arena_printf(arena, "Which machines suit the waiting jobs is not known: %s.", err.text);
    VECTOR_EACH (analysis, analyses)
        *map_place(arena, &matching.analyses, diagnoser_kind(arena, analysis->job)) = analysis;
    matching.commands = runner.commands;
    return matching;
}

struct matching matching_take(struct request *request, struct document *doc,
                              struct diagnoser *diagnoser, const job_list *jobs)
{
    const struct snapshot *snapshot = diagnoser->snapshot;
    struct matching matching =
        snapshot->matching ? *snapshot->matching : matching_read(request, snapshot, jobs);

    VECTOR_EACH (note, matching.notes)
        document_note(doc, "%s", *note);
    VECTOR_EACH (job, *jobs) {
        const struct analysis *analysis = matching_of(&matching, request->arena, *job);

        if (analysis)
            inform(diagnoser, analysis);
    }
    return matching;
}

const struct analysis *matching_of(const struct matching *matching, struct arena *arena,
                                   const struct job *job)
{
    return matching->analyses.count ? map_get(&matching->analyses, diagnoser_kind(arena, job))
                                    : NULL;
}
