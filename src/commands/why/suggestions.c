/* The changes that would start a job sooner, in words and as commands. */
#include "base/text.h"
#include "commands/why/inquiry.h"

#include <ctype.h>
#include <sys/param.h>

static const struct column columns[] = {
    {"id", COLUMN_TEXT, 0, "the waiting job"},
    {"change", COLUMN_TEXT, COLUMN_PROSE, "what to ask for instead"},
    {"has_room", COLUMN_BOOLEAN, 0, "whether nodes have room for that now"},
    {"jobs_ahead", COLUMN_COUNT, 0, "jobs ahead that could take the same hardware"},
    {"preemptible", COLUMN_BOOLEAN, COLUMN_OPTIONAL, "whether other jobs could then end it"},
    {"median_wait_s", COLUMN_SECONDS, 0, "how long jobs of that shape have lately waited"},
    {"past_jobs", COLUMN_COUNT, COLUMN_MINOR, "how many jobs that median is of"},
    {"command", COLUMN_TEXT, COLUMN_PROSE, "applies it; SCRIPT or COMMAND stands for your own"},
};

struct table *suggestions_table(struct arena *arena)
{
    return table_create(arena, "suggestions", columns, ARRAY_LEN(columns));
}

static void add_place_changes(struct arena *arena, const struct job *job, const struct job *wanted,
                              text_list *parts)
{
    const char *const places[][3] = {{"partition", job->partition, wanted->partition},
                                     {"account", job->account, wanted->account},
                                     {"QoS", job->qos, wanted->qos}};

    for (size_t i = 0; i < ARRAY_LEN(places); i++) {
        if (!text_equal(places[i][1], places[i][2]))
            *VECTOR_PUSH(arena, *parts) = arena_printf(arena, "%s %s", places[i][0], places[i][2]);
    }
    if (job->required_nodes && !wanted->required_nodes)
        *VECTOR_PUSH(arena, *parts) = arena_printf(arena, "any node, not %s", job->required_nodes);
    if (job->constraints && !wanted->constraints)
        *VECTOR_PUSH(arena, *parts) = arena_printf(arena, "no constraint '%s'", job->constraints);
}

static const char *change_text(struct arena *arena, const struct job *job, const struct job *wanted)
{
    const char *type = gpu_set_label(arena, &wanted->gpu_types);
    int64_t nodes = MAX(wanted->nodes, 1), mem_bytes = known_or(wanted->mem_bytes, 0) / nodes;
    text_list parts = {0};

    if (job->gpus != wanted->gpus || !text_equal(gpu_set_label(arena, &job->gpu_types), type))
        *VECTOR_PUSH(arena, parts) =
            count_of(arena, wanted->gpus, type ? arena_printf(arena, "%s GPU", type) : "GPU");
    if (job->nodes != wanted->nodes)
        *VECTOR_PUSH(arena, parts) = count_of(arena, nodes, "node");
    if (job->cpus != wanted->cpus)
        *VECTOR_PUSH(arena, parts) = count_of(arena, wanted->cpus, "CPU");
    if (known_or(job->mem_bytes, 0) / MAX(job->nodes, 1) != mem_bytes)
        *VECTOR_PUSH(arena, parts) =
            arena_printf(arena, "%s of memory%s", bytes_format(arena, mem_bytes),
                         nodes > 1 ? " on each node" : "");
    if (job->time_limit_s != wanted->time_limit_s)
        *VECTOR_PUSH(arena, parts) =
            arena_printf(arena, "a time limit of %s", duration_format(arena, wanted->time_limit_s));
    add_place_changes(arena, job, wanted, &parts);
    return text_join(arena, &parts, " and ");
}

static const char *prospect_text(struct arena *arena, const struct alternative *alternative)
{
    const struct fit *now = &alternative->now;
    int64_t rivals = alternative->ahead.rivals;
    const char *room = "possible, but there is no room now";

    if (now->misfit == MISFIT_NONE)
        room = arena_printf(arena, "%s %s room now%s", count_of(arena, now->nodes, "node"),
                            now->nodes == 1 ? "has" : "have",
                            now->uncertain ? ", as far as can be told" : "");
    if (!rivals)
        return room;
    if (now->misfit != MISFIT_NONE)
        return arena_printf(arena, "%s, and %s would be ahead", room,
                            count_of(arena, rivals, "job"));
    return arena_printf(arena, "%s; %s ahead could take it first", room,
                        count_of(arena, rivals, "job"));
}

static const char *command_for(const struct inquiry *inquiry, const struct job *job,
                               const struct job *wanted)
{
    if (!job->id)
        return proposal_command(inquiry, wanted);
    return inquiry->queue_helper->change
               ? inquiry->queue_helper->change(inquiry->arena, inquiry->snapshot->version, job,
                                               wanted)
               : NULL;
}

static void add_one(struct inquiry *inquiry, const struct job *job,
                    const struct alternative *alternative, struct table *table)
{
    struct arena *arena = inquiry->arena;
    const struct job *wanted = &alternative->request;
    bool preemptible =
        policy_may_preempt(&inquiry->snapshot->policy, wanted->partition, wanted->qos);
    const char *change = change_text(arena, job, wanted),
               *command = inquiry_command(inquiry, command_for(inquiry, job, wanted));
    struct past_wait wait = past_wait_of(inquiry, wanted);

    document_bullet(inquiry->doc, "%c%s%s: %s.%s%s", toupper((unsigned char)*change), change + 1,
                    preemptible ? " (preemptible)" : "", prospect_text(arena, alternative),
                    wait.jobs ? arena_printf(arena, " Past median wait: %s (%s).",
                                             duration_format(arena, wait.median_s),
                                             count_of(arena, wait.jobs, "job"))
                              : "",
                    command || !job->id ? "" : " For that, submit it again.");
    if (command)
        document_code(inquiry->doc, command);
    table_put_text(table, job->id);
    table_put_text(table, change);
    table_put_integer(table, alternative->now.misfit == MISFIT_NONE);
    table_put_integer(table, alternative->ahead.rivals);
    table_put_integer(table, preemptible);
    table_put_integer(table, wait.median_s);
    table_put_integer(table, wait.jobs ? wait.jobs : UNKNOWN);
    table_put_text(table, command);
}

/* Jobs are in its way now, and jobs like it have waited longer than those like the present one. */
static bool is_likely_later(struct inquiry *inquiry, const struct diagnosis *diagnosis,
                            const struct alternative *alternative)
{
    struct past_wait present, changed;

    if ((diagnosis->cause != CAUSE_PRIORITY && diagnosis->cause != CAUSE_HARDWARE) ||
        (alternative->now.misfit == MISFIT_NONE && !alternative->ahead.rivals))
        return false;
    present = past_wait_of(inquiry, &diagnosis->request);
    changed = past_wait_of(inquiry, &alternative->request);
    return present.jobs && changed.jobs && changed.median_s > present.median_s;
}

void suggestions_add(struct inquiry *inquiry, const struct story *story, struct table *table)
{
    const struct diagnosis *diagnosis = &story->diagnosis;
    enum cause cause = diagnosis->cause;
    alternative_list found, alternatives = {0};

    if (story->job->phase != JOB_WAITING || story->command || cause == CAUSE_HELD ||
        cause == CAUSE_DEPENDENCY || cause == CAUSE_OTHER)
        return;
    found = alternatives_find(inquiry->diagnoser, inquiry->order, diagnosis);
    VECTOR_EACH (alternative, found) {
        if (!is_likely_later(inquiry, diagnosis, alternative))
            *VECTOR_PUSH(inquiry->arena, alternatives) = *alternative;
    }
    if (!alternatives.count) {
        if (cause != CAUSE_IMPOSSIBLE && inquiry->snapshot->nodes.count)
            document_text(inquiry->doc, "No small change would start it sooner.");
        return;
    }
    document_text(inquiry->doc,
                  cause == CAUSE_IMPOSSIBLE ? "It could run with:" : "It may start sooner with:");
    VECTOR_EACH (alternative, alternatives)
        add_one(inquiry, &diagnosis->request, alternative, table);
}
