#include "placement/dependency.h"

#include "base/text.h"
#include "model/reason.h"

#include <string.h>

enum { MOST_CONDITIONS_NAMED = 4 };

struct condition {
    const char *kind;
    const char *id; /* NULL for "singleton" */
    bool failed;
};

typedef VECTOR(struct condition) condition_list;

struct visit {
    const struct job *job;
    job_list awaited;
    size_t followed; /* how many of those have been visited */
    bool done;
    struct chain chain;
};

struct dependencies {
    struct arena *arena;
    const struct snapshot *snapshot;
    struct job_index *index;
    struct visit **visits; /* by a job's place in the snapshot */
    struct map namesakes;  /* the first job of each user and name; filled for a singleton */
    VECTOR(struct visit *) path;
};

static bool any_is_enough(const struct job *job)
{
    return job->dependency && strchr(job->dependency, '?');
}

static condition_list conditions_of(struct arena *arena, const struct job *job)
{
    text_list terms = text_split(arena, job->dependency, any_is_enough(job) ? '?' : ',');
    condition_list conditions = {0};

    VECTOR_EACH (term, terms) {
        text_list parts = text_split(arena, *term, ':');

        for (size_t i = parts.count > 1; i < parts.count; i++) {
            const char *kind = parts.items[0], *id = parts.items[i];

            /* In "after:12+30" the job may start 30 minutes after job 12 did. */
            *VECTOR_PUSH(arena, conditions) = (struct condition){
                arena_strndup(arena, kind, strcspn(kind, "(")),
                i ? arena_strndup(arena, id, strcspn(id, "(+")) : NULL,
                text_ends(id, "(failed)"),
            };
        }
    }
    return conditions;
}

struct dependencies *dependencies_create(struct arena *arena, const struct snapshot *snapshot)
{
    struct dependencies *dependencies = ARENA_NEW(arena, struct dependencies);

    *dependencies = (struct dependencies){arena, snapshot, job_index_create(arena, snapshot),
                                          ARENA_ARRAY(arena, struct visit *, snapshot->jobs.count)};
    return dependencies;
}

static const char *namesake_key(struct arena *arena, const struct job *job)
{
    return arena_printf(arena, "%s\n%s", job->user ? job->user : "", job->name ? job->name : "");
}

static bool goes_before(const struct job *a, const struct job *b)
{
    return a->phase == b->phase ? text_compare(a->id, b->id) < 0 : a->phase == JOB_HOLDING;
}

static const struct job *first_namesake(struct dependencies *dependencies, const struct job *job)
{
    struct arena *arena = dependencies->arena;

    if (!dependencies->namesakes.count) {
        VECTOR_EACH (other, dependencies->snapshot->jobs) {
            void **first = map_place(arena, &dependencies->namesakes, namesake_key(arena, other));

            if (other->phase != JOB_ENDED && (!*first || goes_before(other, *first)))
                *first = other;
        }
    }
    return map_get(&dependencies->namesakes, namesake_key(arena, job));
}

static void add_awaited(struct dependencies *dependencies, struct visit *visit,
                        const struct condition *condition)
{
    const struct job *first = condition->id ? NULL : first_namesake(dependencies, visit->job);
    job_list jobs = {&first, first && first != visit->job, 1};

    if (condition->id)
        jobs = job_index_find(dependencies->index, condition->id);
    VECTOR_EACH (job, jobs) {
        if ((*job)->phase != JOB_ENDED)
            *VECTOR_PUSH(dependencies->arena, visit->awaited) = *job;
    }
}

static struct visit **visit_of(const struct dependencies *dependencies, const struct job *job)
{
    return &dependencies->visits[job - dependencies->snapshot->jobs.items];
}

static void begin_visit(struct dependencies *dependencies, const struct job *job)
{
    struct visit *visit = ARENA_NEW(dependencies->arena, struct visit);
    condition_list conditions = {0};
    size_t failed = 0;

    *visit = (struct visit){job, .chain = {.root = job}};
    *visit_of(dependencies, job) = *VECTOR_PUSH(dependencies->arena, dependencies->path) = visit;
    if (job->phase == JOB_WAITING && job_reason(job).cause == CAUSE_DEPENDENCY)
        conditions = conditions_of(dependencies->arena, job);
    VECTOR_EACH (condition, conditions)
        failed += condition->failed;
    visit->chain.never = job_reason(job).detail == REASON_NEVER_SATISFIED ||
                         (failed && (!any_is_enough(job) || failed == conditions.count));
    VECTOR_EACH (condition, conditions) {
        if (!visit->chain.never && !condition->failed)
            add_awaited(dependencies, visit, condition);
    }
}

/* Above 0 if A keeps its job waiting longer than B does. */
static int compare_chains(const struct chain *a, const struct chain *b)
{
    int order = (a->never || a->loops) - (b->never || b->loops);

    if (!order)
        order = (a->root->phase == JOB_WAITING) - (b->root->phase == JOB_WAITING);
    if (!order)
        order = integer_compare(a->length, b->length);
    return order ? order : integer_compare(a->root->end_time, b->root->end_time);
}

static void end_visit(const struct dependencies *dependencies, struct visit *visit)
{
    int wanted = any_is_enough(visit->job) ? -1 : 1;

    VECTOR_EACH (job, visit->awaited) {
        const struct visit *below = *visit_of(dependencies, *job);
        struct chain chain = below->chain;

        chain.next = *job;
        chain.length++;
        chain.loops |= !below->done;
        if (!visit->chain.next || wanted * compare_chains(&chain, &visit->chain) > 0)
            visit->chain = chain;
    }
    visit->done = true;
}

/* Depth first, on a stack of its own: a pipeline may be many thousands of jobs long. */
struct chain dependencies_follow(struct dependencies *dependencies, const struct job *job)
{
    if (!*visit_of(dependencies, job))
        begin_visit(dependencies, job);
    while (dependencies->path.count) {
        struct visit *visit = dependencies->path.items[dependencies->path.count - 1];

        if (visit->followed == visit->awaited.count) {
            end_visit(dependencies, visit);
            dependencies->path.count--;
        } else if (!*visit_of(dependencies, visit->awaited.items[visit->followed++])) {
            begin_visit(dependencies, visit->awaited.items[visit->followed - 1]);
        }
    }
    return (*visit_of(dependencies, job))->chain;
}

static const char *condition_text(struct arena *arena, const struct condition *condition)
{
    static const char *const verbs[][2] = {{"after", "start"},
                                           {"afterok", "succeed"},
                                           {"afternotok", "fail"},
                                           {"aftercorr", "succeed"}};
    const char *verb = "end";

    if (!condition->id)
        return "its owner's earlier jobs of the same name to end";
    for (size_t i = 0; i < ARRAY_LEN(verbs); i++) {
        if (text_equal(condition->kind, verbs[i][0]))
            verb = verbs[i][1];
    }
    return arena_printf(arena, "job %s to %s", condition->id, verb);
}

const char *dependency_text(struct arena *arena, const struct job *job, bool only_failed)
{
    condition_list conditions = conditions_of(arena, job);
    text_list parts = {0};
    int64_t rest = 0;

    VECTOR_EACH (condition, conditions) {
        if (only_failed && !condition->failed)
            continue;
        if (parts.count < MOST_CONDITIONS_NAMED)
            *VECTOR_PUSH(arena, parts) = condition_text(arena, condition);
        else
            rest++;
    }
    if (rest)
        *VECTOR_PUSH(arena, parts) = count_of(arena, rest, "other");
    return parts.count ? text_join(arena, &parts, any_is_enough(job) ? " or " : " and ") : NULL;
}
