#include "commands/waste/idle_now.h"

#include "assess/waste/waiters.h"
#include "base/text.h"
#include "commands/live/filter_hints.h"
#include "query/people.h"
#include "request/filters.h"
#include "request/live_source.h"
#include "request/waste_rules.h"
#include "request/window.h"

#include <glib.h>
#include <unistd.h>

enum { SHOWN_JOBS = 40 };

/* Its exemptions hold for running jobs too. */
#define KINDRED_RULE "idle-gpus"

static const struct column columns[] = {
    {"id", COLUMN_TEXT, 0, "the job"},
    {"user", COLUMN_TEXT, 0, "its owner"},
    {"name", COLUMN_TEXT, COLUMN_LOOSE | COLUMN_MINOR, "its name"},
    {"gpus", COLUMN_COUNT, 0, "GPUs that it holds"},
    {"idle_gpus", COLUMN_COUNT, 0, "how many of them are idle"},
    {"gpu_type", COLUMN_TEXT, COLUMN_OPTIONAL, "their type"},
    {"idle_s", COLUMN_SECONDS, 0, "how long all of those have been idle"},
    {"people_waiting", COLUMN_COUNT, 0, "other people who wait for that type"},
    {"idle_since", COLUMN_TIME, COLUMN_MINOR, "since when they have been idle"},
    {"node_list", COLUMN_TEXT, COLUMN_MINOR | COLUMN_OPTIONAL, "its nodes"},
    {"account", COLUMN_TEXT, COLUMN_DETAIL, "its account"},
    {"kind", COLUMN_TEXT, COLUMN_DETAIL, "batch, interactive, or the scheduler's type of task"},
    {"submit_time", COLUMN_TIME, COLUMN_DETAIL, "when it was submitted"},
    {"start_time", COLUMN_TIME, COLUMN_DETAIL, "when it started"},
    {"end_time", COLUMN_TIME, COLUMN_DETAIL, "when its time limit ends it"},
    {"source", COLUMN_TEXT, COLUMN_DETAIL, "what measures it"},
};

static const struct column total_columns[] = {
    {"jobs", COLUMN_COUNT, 0, "running jobs with idle GPUs"},
    {"idle_gpus", COLUMN_COUNT, 0, "those GPUs; unknown if none is measured"},
    {"measured_gpus", COLUMN_COUNT, 0, "GPUs held that have a fresh reading"},
    {"gpus", COLUMN_COUNT, 0, "GPUs held by the jobs that were judged"},
    {"idle_after_s", COLUMN_SECONDS, 0, "how long without work makes a GPU idle"},
};

struct idle_job {
    const struct job_use *use;
    int64_t people_waiting;
};

/* Those that others wait for come first, and then those that have lost the most GPU time. */
static int compare_harm(const void *left, const void *right)
{
    const struct idle_job *a = left, *b = right;
    const struct activity *x = &a->use->activity, *y = &b->use->activity;
    int order = (b->people_waiting > 0) - (a->people_waiting > 0);

    if (!order)
        order = integer_compare(known_product(y->idle_gpus, y->idle_s),
                                known_product(x->idle_gpus, x->idle_s));
    return order ? order : text_compare(a->use->job->id, b->use->job->id);
}

static void put_job(struct table *table, const struct idle_job *idle)
{
    const struct activity *activity = &idle->use->activity;
    const struct job *job = idle->use->job;

    table_put_text(table, job->id);
    table_put_text(table, job->user);
    table_put_text(table, job->name);
    table_put_integer(table, job->gpus);
    table_put_integer(table, activity->idle_gpus);
    table_put_text(table, gpu_set_label(table->arena, &job->gpu_types));
    table_put_integer(table, activity->idle_s);
    table_put_integer(table, idle->people_waiting);
    table_put_integer(table, activity->idle_since);
    table_put_text(table, job->node_list);
    table_put_text(table, job->account);
    table_put_text(table, job->kind);
    table_put_integer(table, job->submit_time);
    table_put_integer(table, job->start_time);
    table_put_integer(table, job->end_time);
    table_put_text(table, idle->use->readings.gpu_source);
}

static void fill_idle(struct table *table, const struct queue_use *use,
                      const struct snapshot *snapshot)
{
    struct waiters *waiters = waiters_create(table->arena, snapshot);
    VECTOR(struct idle_job) jobs = {0};

    VECTOR_EACH (job, use->jobs) {
        if (job->activity.idle_gpus > 0)
            *VECTOR_PUSH(table->arena, jobs) =
                (struct idle_job){job, waiters_count(waiters, job->job)};
    }
    VECTOR_SORT(jobs, compare_harm);
    VECTOR_EACH (job, jobs)
        put_job(table, job);
}

static void add_totals(struct document *doc, const struct queue_use *use, struct table *idle)
{
    struct table *totals = DOCUMENT_TABLE(doc, "totals", total_columns);
    const char *span = duration_format(doc->arena, use->idle_after_s);
    int64_t held = 0, measured = 0, idle_gpus = 0;
    struct arena *arena = doc->arena;

    VECTOR_EACH (job, use->jobs) {
        held += job->job->gpus;
        measured += job->activity.measured_gpus;
        idle_gpus += known_or(job->activity.idle_gpus, 0);
    }
    totals->detail = true;
    table_put_integer(totals, (int64_t)table_rows(idle));
    table_put_integer(totals, held && !measured ? UNKNOWN : idle_gpus);
    table_put_integer(totals, measured);
    table_put_integer(totals, held);
    table_put_integer(totals, use->idle_after_s);
    idle->when_empty = !held ? "No job to judge holds a GPU."
                       : measured
                           ? arena_printf(arena, "No measured GPU has been idle for %s.", span)
                           : "Whether any held GPU is idle is not known.";
    if (idle_gpus)
        document_text(doc, "%s of the %s held %s been idle for %s or more.",
                      count_format(arena, idle_gpus), count_of(arena, held, "GPU"),
                      idle_gpus == 1 ? "has" : "have", span);
    if (measured < held)
        document_note(doc, "%s; 'muster doctor' says what would change that.",
                      measured ? arena_printf(arena, "Only %s of the %s held can be judged",
                                              count_format(arena, measured),
                                              count_of(arena, held, "GPU"))
                               : "No held GPU is measured now");
}

static int refuse_options_of_history(const struct args *args, struct error *err)
{
    const struct param_group *const groups[] = {&window_params, &rule_params};

    for (size_t i = 0; i < ARRAY_LEN(groups); i++) {
        for (const struct param *param = groups[i]->params; param->name; param++) {
            if (args_given(args, param->name))
                return error_usage(err, "--%s is about past jobs, and does not go with --now",
                                   param->name);
        }
    }
    return args_given(args, "db")
               ? error_usage(err, "--db has past jobs, and does not go with --now")
               : 0;
}

static bool is_listed(struct arena *arena, const char *list, const char *name)
{
    return list && name &&
           text_in_list(arena_adopt(arena, g_ascii_strdown(list, -1)),
                        arena_adopt(arena, g_ascii_strdown(name, -1)));
}

/* A name that is unknown here is of someone who has no job at present. */
static int drop_exempt(struct arena *arena, const struct waste_policy *policy, job_list *jobs,
                       struct error *err)
{
    const struct exemptions *exempt = &waste_policy_rule(policy, KINDRED_RULE)->exempt;
    text_list typed = text_split(arena, exempt->users, ',');
    struct people people = {arena};
    struct map seen = {0}, spared = {0};
    job_list judged = {0};
    struct error ignored;
    const char *user;

    if (typed.count && policy->userlist && access(policy->userlist, R_OK) == 0 &&
        people_read(NULL, policy->userlist, &people, err) < 0)
        return -1;
    VECTOR_EACH (job, *jobs) {
        if ((*job)->user && map_add(arena, &seen, (*job)->user))
            *VECTOR_PUSH(arena, people.users) = (*job)->user;
    }
    VECTOR_EACH (name, typed) {
        if (people_find(&people, *name, &user, &ignored) == 0)
            map_add(arena, &spared, user);
    }
    VECTOR_EACH (item, *jobs) {
        const struct job *job = *item;

        if (!map_get(&spared, job->user) && !is_listed(arena, exempt->accounts, job->account) &&
            !is_listed(arena, exempt->qos, job->qos) &&
            !is_listed(arena, exempt->partitions, job->partition))
            *VECTOR_PUSH(arena, judged) = job;
    }
    *jobs = judged;
    return 0;
}

int idle_now_find(struct request *request, struct document *doc, struct table **idle,
                  struct error *err)
{
    const struct snapshot *snapshot;
    struct waste_policy policy;
    struct queue_use use;
    struct filter filter;
    job_list jobs;

    if (refuse_options_of_history(&request->args, err) < 0 ||
        request_waste_policy(request, true, &policy, err) < 0 ||
        request_filter(request, doc, &filter, err) < 0 ||
        request_snapshot(request, doc, SNAPSHOT_LIVE, SNAPSHOT_JOBS, &snapshot, err) < 0)
        return -1;
    filter_hints_add(doc, &filter, snapshot);
    jobs = filter_jobs(request->arena, &filter, snapshot);
    if (drop_exempt(request->arena, &policy, &jobs, err) < 0)
        return -1;
    use = request_queue_use(request, doc, snapshot, &jobs, USE_IDLE_SINCE);
    *idle = DOCUMENT_TABLE(doc, "idle", columns);
    (*idle)->preview_rows = SHOWN_JOBS;
    fill_idle(*idle, &use, snapshot);
    add_totals(doc, &use, *idle);
    return 0;
}

int idle_now_build(struct request *request, struct document *doc, struct error *err)
{
    struct table *idle;

    doc->title = "GPUs that are held and idle";
    return idle_now_find(request, doc, &idle, err);
}
