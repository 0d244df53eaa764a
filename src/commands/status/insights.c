/* What a reader of the whole report would conclude. Each insight appears only when it applies. */
#include "base/text.h"
#include "commands/status/survey.h"
#include "model/capacity.h"
#include "model/hostlist.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_NAMED = 5 };

static const struct column columns[] = {
    {"kind", COLUMN_TEXT, 0, "which insight it is"},
    {"text", COLUMN_TEXT, COLUMN_PROSE, "what it says"},
};

struct insights {
    struct document *doc;
    struct arena *arena;
    const struct survey *survey;
    const struct policy *policy;
    standing_list standings; /* the user's */
    struct table *table;
};

static void PRINTF_LIKE(3, 4)
    say(const struct insights *insights, const char *kind, const char *format, ...)
{
    const char *text;
    va_list args;

    va_start(args, format);
    text = arena_vprintf(insights->arena, format, args);
    va_end(args);
    document_bullet(insights->doc, "%s", text);
    table_put_text(insights->table, kind);
    table_put_text(insights->table, text);
}

static bool is_preemptible(const struct policy *policy, const char *name)
{
    return policy_may_preempt(policy, NULL, name);
}

/* The default partition first; NULL if the nodes are in none. */
static const char *all_partitions(const struct insights *insights)
{
    const struct partition *usual = policy_default_partition(insights->policy);
    text_list names = {0};

    if (usual)
        *VECTOR_PUSH(insights->arena, names) = usual->name;
    VECTOR_EACH (partition, insights->policy->partitions) {
        if (partition != usual)
            *VECTOR_PUSH(insights->arena, names) = partition->name;
    }
    return names.count ? text_join(insights->arena, &names, ",") : NULL;
}

/* What stands in the way of JOB under a standing, or NULL. *FIT gets the verdict on hardware. */
static const char *obstacle_for(const struct insights *insights, struct job job,
                                struct standing standing, struct fit *fit)
{
    struct diagnoser *diagnoser = insights->survey->diagnoser;
    const struct cap *cap;

    job.account = standing.account;
    job.qos = standing.qos;
    job.nodes = known_or(job.nodes, known_or(fit_least_nodes(diagnoser->fitter, &job), 1));
    *fit = diagnoser_fit_now(diagnoser, &job);
    if (fit->misfit != MISFIT_NONE)
        return fit_text(insights->arena, &job, fit);
    job.partition = fit->partition;
    cap = diagnoser_blocking_cap(diagnoser, &job);
    if (!cap)
        return NULL;
    return arena_printf(insights->arena, "the hardware is free, but %s, with %s in use",
                        cap_rule_text(insights->arena, cap),
                        cap_amount_text(insights->arena, cap, known_or(cap->used, 0)));
}

static void say_fits(const struct insights *insights, const char *size, const struct fit *fit,
                     struct standing standing)
{
    struct arena *arena = insights->arena;

    if (fit->uncertain) {
        say(insights, "fit",
            "There is no telling whether a job of %s fits now: %s does not say "
            "what is free.",
            size, insights->survey->snapshot->scheduler);
        return;
    }
    say(insights, "fit",
        "A job of %s fits now%s%s%s: %s room for it, if no waiting job goes first.", size,
        fit->partition ? arena_printf(arena, " in partition %s", fit->partition) : "",
        standing.qos ? arena_printf(arena, " with QoS %s", standing.qos) : "",
        policy_may_preempt(insights->policy, fit->partition, standing.qos) ? " (preemptible)" : "",
        arena_printf(arena, "%s %s", count_of(arena, fit->nodes, "node"),
                     fit->nodes == 1 ? "has" : "have"));
}

/* Without GPUs, a job of some nodes is taken to want them whole. */
static void add_fit(const struct insights *insights, int64_t nodes, int64_t gpus)
{
    struct arena *arena = insights->arena;
    const char *size = count_of(arena, known_or(gpus, nodes), known(gpus) ? "GPU" : "whole node");
    standing_list standings = insights->standings;
    const char *first_obstacle = NULL;
    struct job job;
    struct fit fit;

    if (known(nodes) && known(gpus))
        size = arena_printf(arena, "%s on %s", size, count_of(arena, nodes, "node"));
    job_init(&job);
    job.user = insights->survey->user;
    job.partition = all_partitions(insights);
    job.nodes = nodes;
    job.cpus = known_or(nodes, 1);
    job.exclusive = !known(gpus);
    job_set_gpus(arena, &job, known_or(gpus, 0), (gpu_set){0});
    if (!standings.count)
        *VECTOR_PUSH(arena, standings) = (struct standing){0};
    VECTOR_EACH (standing, standings) {
        const char *obstacle = obstacle_for(insights, job, *standing, &fit);

        if (!obstacle) {
            say_fits(insights, size, &fit, *standing);
            return;
        }
        first_obstacle = first_obstacle ? first_obstacle : obstacle;
    }
    say(insights, "fit", "A job of %s does not fit now: %s.", size, first_obstacle);
}

static bool has_neighbours(const struct node *node, const char *user)
{
    VECTOR_EACH (job, node->jobs) {
        if (!text_equal((*job)->user, user))
            return true;
    }
    return false;
}

static void add_shared_nodes(const struct insights *insights)
{
    const struct survey *survey = insights->survey;
    text_list ids = {0}, nodes = {0};

    VECTOR_EACH (job, survey->own_jobs) {
        size_t before = nodes.count;

        VECTOR_EACH (name, (*job)->node_names) {
            const struct node *node = snapshot_node(survey->snapshot, *name);

            if (node && has_neighbours(node, survey->user))
                *VECTOR_PUSH(insights->arena, nodes) = *name;
        }
        if (nodes.count > before)
            *VECTOR_PUSH(insights->arena, ids) = (*job)->id;
    }
    if (ids.count)
        say(insights, "shared_nodes", "%s shares %s with other users' jobs (job%s %s).",
            survey->user, hostlist_compress(insights->arena, &nodes),
            text_plural((long long)ids.count), text_join_some(insights->arena, &ids, MOST_NAMED));
}

/* A QoS that nothing preempts, and whose caps would let the job in. */
static const char *safe_qos_for(const struct insights *insights, const struct job *job)
{
    struct job moved = *job;

    VECTOR_EACH (standing, insights->standings) {
        moved.qos = standing->qos;
        if (moved.qos && text_equal(standing->account, job->account) &&
            !is_preemptible(insights->policy, moved.qos) &&
            !diagnoser_blocking_cap(insights->survey->diagnoser, &moved))
            return moved.qos;
    }
    return NULL;
}

static void add_needless_risk(const struct insights *insights)
{
    const char *risky = NULL, *safe = NULL;
    text_list ids = {0};

    VECTOR_EACH (job, insights->survey->own_jobs) {
        const char *qos =
            is_preemptible(insights->policy, (*job)->qos) ? safe_qos_for(insights, *job) : NULL;

        if (qos && (!safe || (text_equal(qos, safe) && text_equal((*job)->qos, risky)))) {
            safe = qos;
            risky = (*job)->qos;
            *VECTOR_PUSH(insights->arena, ids) = (*job)->id;
        }
    }
    if (ids.count)
        say(insights, "preemptible",
            "%s has %s in the preemptible QoS %s (%s), while QoS %s has room.",
            insights->survey->user, count_of(insights->arena, (int64_t)ids.count, "job"), risky,
            text_join_some(insights->arena, &ids, MOST_NAMED), safe);
}

static void add_split(const struct insights *insights, const char *kind, const char *whose,
                      const struct demand causes[CAUSE_COUNT])
{
    static const char *const words[CAUSE_COUNT] = {
        [CAUSE_LIMIT] = "at a cap",
        [CAUSE_DEPENDENCY] = "on a dependency",
        [CAUSE_HARDWARE] = "for hardware",
        [CAUSE_PRIORITY] = "on priority",
        [CAUSE_HELD] = "held",
        [CAUSE_RESERVATION] = "for a reservation",
        [CAUSE_IMPOSSIBLE] = "with no way to start",
        [CAUSE_OTHER] = "for other reasons",
    };
    struct arena *arena = insights->arena;
    text_list parts = {0};
    int64_t total = 0;

    for (size_t i = 0; i < CAUSE_COUNT; i++) {
        total += causes[i].jobs;
        if (causes[i].jobs)
            *VECTOR_PUSH(arena, parts) =
                arena_printf(arena, "%s %s", count_format(arena, causes[i].jobs), words[i]);
    }
    if (total)
        say(insights, kind, "%s%s wait%s: %s.", count_of(arena, total, "job"), whose,
            total == 1 ? "s" : "", text_join(arena, &parts, ", "));
}

static void add_teams_at_cap(const struct insights *insights)
{
    text_list full = {0}, open = {0};
    int64_t waiting = 0;

    VECTOR_EACH (load, insights->survey->loads) {
        bool preemptible = is_preemptible(insights->policy, load->name);

        if (preemptible && !qos_load_is_full(load) && !qos_load_has_zero_cap(load))
            *VECTOR_PUSH(insights->arena, open) = load->name;
        if (!preemptible && qos_load_is_full(load)) {
            *VECTOR_PUSH(insights->arena, full) = load->name;
            waiting += load->held_back.jobs;
        }
    }
    if (full.count && open.count)
        say(insights, "at_cap",
            "QoS %s %s, with %s held back, while the preemptible QoS %s has room.",
            text_join_some(insights->arena, &full, MOST_NAMED),
            full.count == 1 ? "is at its cap" : "are at their caps",
            count_of(insights->arena, waiting, "job"), open.items[0]);
}

/* A preemptible QoS that the job's owner may use, and whose caps would let it in. */
static const char *spare_qos_for(const struct insights *insights, const struct job *job)
{
    struct diagnoser *diagnoser = insights->survey->diagnoser;
    standing_list standings = caps_standings(diagnoser->caps, job->user);
    struct job moved = *job;

    VECTOR_EACH (standing, standings) {
        moved.qos = standing->qos;
        if (text_equal(standing->account, job->account) &&
            is_preemptible(insights->policy, moved.qos) &&
            !diagnoser_blocking_cap(diagnoser, &moved))
            return moved.qos;
    }
    return NULL;
}

/* An account's own cap follows its jobs into most other QoS, so room there is checked for. */
static void add_accounts_at_cap(const struct insights *insights)
{
    struct arena *arena = insights->arena;
    text_list stuck = {0};

    VECTOR_EACH (item, insights->survey->account_caps) {
        const struct account_cap *full = *item;
        const char *spare = spare_qos_for(insights, full->example);
        const char *cap = cap_amount_text(arena, &full->cap, full->cap.most);
        const char *jobs = count_of(arena, full->held_back.jobs, "job");

        if (spare)
            say(insights, "at_cap",
                "Account %s is at its cap of %s, with %s held back, while the preemptible QoS %s "
                "has room.",
                full->account, cap, jobs, spare);
        else
            *VECTOR_PUSH(arena, stuck) =
                arena_printf(arena, "%s (%s; %s held back)", full->account, cap, jobs);
    }
    if (stuck.count)
        say(insights, "account_at_cap", "%s: %s.",
            stuck.count == 1 ? "An account is at its cap" : "Accounts are at their caps",
            text_join_some(arena, &stuck, MOST_NAMED));
}

static void add_oversized_caps(const struct insights *insights)
{
    const struct survey *survey = insights->survey;
    struct arena *arena = insights->arena;
    int64_t nodes = (int64_t)survey->nodes.count, gpu_caps = 0;
    int64_t gpus = capacity_total(arena, &survey->nodes, NULL).gpus;

    VECTOR_EACH (load, survey->loads) {
        bool too_many_nodes = load->cap.nodes > nodes;

        gpu_caps += known_or(load->cap.gpus, 0);
        if (too_many_nodes || (known(gpus) && load->cap.gpus > gpus))
            say(insights, "cap_above_cluster",
                "QoS %s has a cap of %s, but the whole cluster has %s: it limits nothing.",
                load->name,
                too_many_nodes ? count_of(arena, load->cap.nodes, "node")
                               : count_of(arena, load->cap.gpus, "GPU"),
                count_format(arena, too_many_nodes ? nodes : gpus));
    }
    if (survey->node_caps > survey->usable_nodes)
        say(insights, "oversubscribed",
            "The caps are oversubscribed: they add up to %s, and %s are usable. A job may wait "
            "although its QoS has room.",
            count_of(arena, survey->node_caps, "node"), count_format(arena, survey->usable_nodes));
    if (known(gpus) && gpu_caps > gpus)
        say(insights, "oversubscribed",
            "The GPU caps are oversubscribed: they add up to %s, and the cluster has %s.",
            count_of(arena, gpu_caps, "GPU"), count_format(arena, gpus));
}

/* Whether NEXT is NAME with its last number one higher. */
static bool follows(const char *name, const char *next)
{
    size_t end = strlen(name), start;
    int64_t number, next_number;

    while (end && !strchr("0123456789", name[end - 1]))
        end--;
    for (start = end; start && strchr("0123456789", name[start - 1]);)
        start--;
    if (strncmp(name, next, start) != 0)
        return false;
    name += start;
    next += start;
    return digits_scan(&name, &number) == 0 && digits_scan(&next, &next_number) == 0 &&
           next_number == number + 1 && text_equal(name, next);
}

static void add_idle_run(const struct insights *insights)
{
    const text_list *idle = &insights->survey->idle_nodes;
    text_list longest = {0};

    for (size_t first = 0, next = 1; first < idle->count; first = next++) {
        while (next < idle->count && follows(idle->items[next - 1], idle->items[next]))
            next++;
        if (next - first > longest.count)
            longest = (text_list){idle->items + first, next - first, next - first};
    }
    if (longest.count > 1)
        say(insights, "idle_run", "The largest run of consecutive idle nodes is %s (%s).",
            hostlist_compress(insights->arena, &longest),
            count_of(insights->arena, (int64_t)longest.count, "node"));
}

void status_add_insights(struct document *doc, const struct survey *survey, int64_t nodes,
                         int64_t gpus)
{
    const struct insights insights = {
        .doc = doc,
        .arena = doc->arena,
        .survey = survey,
        .policy = &survey->snapshot->policy,
        .standings = caps_standings(survey->diagnoser->caps, survey->user),
        .table = DOCUMENT_TABLE(doc, "insights", columns),
    };

    insights.table->detail = true;
    if (known(nodes) || known(gpus))
        add_fit(&insights, nodes, gpus);
    add_shared_nodes(&insights);
    add_needless_risk(&insights);
    add_split(&insights, "pending", "", survey->causes);
    if (survey->user)
        add_split(&insights, "own_pending", arena_printf(doc->arena, " of %s", survey->user),
                  survey->own_causes);
    add_teams_at_cap(&insights);
    add_accounts_at_cap(&insights);
    if (survey->nodes.count)
        add_oversized_caps(&insights);
    add_idle_run(&insights);
    if (!table_rows(insights.table))
        document_text(doc, "Nothing stands out.");
}
