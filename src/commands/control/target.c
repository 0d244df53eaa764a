#include "commands/control/target.h"

#include "base/file.h"
#include "base/text.h"
#include "commands/job/job_name.h"
#include "commands/submit/batch_file.h"
#include "commands/submit/batch_params.h"
#include "request/live_source.h"

enum { US_PER_S = 1000000, CLOCK_SLACK_S = 60, MOST_INDEX = 4000001 };

#define DIGITS "0123456789"

const struct param_group target_params = {
    "Finding jobs",
    (const struct param[]){
        CLUSTER_PARAM,
        BATCH_FOLDER_PARAM("look for batches only here"),
        {"scheduler", PARAM_CHOICE, .choices = SCHEDULER_NAMES, .flags = PARAM_LOCAL,
         .help = "the scheduler to ask; otherwise it is detected"},
        {"master", PARAM_TEXT, "URL", .flags = PARAM_LOCAL,
         .help = "the address of Determined's master"},
        {0},
    },
};

/* One look for a target. */
struct search {
    struct request *request;
    const char *wanted;
    unsigned flags;
    const struct submitter *submitter; /* NULL if there is no scheduler to ask */
    const char *cluster;
    found_list jobs;
    batch_list batches;
    struct error failure; /* of asking the scheduler; its text is empty if there was none */
};

bool target_is_id(const char *word)
{
    const char *rest = word ? word + strspn(word, DIGITS) : NULL;

    if (rest == word)
        return false;
    return !*rest || text_starts(rest, "_[") ||
           (strchr("_.+", *rest) && rest[1] && !rest[1 + strspn(rest + 1, DIGITS)]);
}

void target_runner(const struct target *target, struct arena *arena, struct runner *runner)
{
    status_runner(target->request, arena, runner);
    if (!target->batch)
        scheduler_aim(scheduler_named(target->submitter->scheduler), runner,
                      target->jobs.items[0].cluster);
}

static const char *number_of(struct arena *arena, const char *id)
{
    return arena_strndup(arena, id, strspn(id, DIGITS));
}

static int by_id(const void *a, const void *b)
{
    return text_compare(((const struct found_job *)a)->status.id,
                        ((const struct found_job *)b)->status.id);
}

static int ask_scheduler(struct search *search, struct error *err)
{
    struct request *request = search->request;
    struct job_query query = {.user = request->caller,
                              .with_ended = !(search->flags & TARGET_IN_QUEUE)};
    const struct scheduler *scheduler;
    struct runner runner;

    if (request->demo_capture)
        return 0;
    if (request_scheduler(request, &runner, &scheduler, err) < 0)
        return -1;
    search->submitter = scheduler->submitter;
    search->cluster = runner.cluster;
    if (!runner.cluster &&
        scheduler_chosen_clusters(scheduler, args_text(&request->args, "cluster")))
        return error_usage(err,
                           scheduler->clusters
                               ? "%s has several clusters chosen; name one with --cluster"
                               : "%s cannot honour --cluster",
                           scheduler->title);
    if (!search->submitter->find_jobs)
        return error_set(err, "on %s, muster finds only the jobs of its own batches",
                         scheduler->title);
    if (target_is_id(search->wanted)) {
        query.number = number_of(request->arena, search->wanted);
        query.with_ended = true;
    } else {
        query.name = search->wanted;
    }
    if (search->submitter->find_jobs(&runner, &query, &search->jobs, err) < 0)
        return -1;
    VECTOR_SORT(search->jobs, by_id);
    VECTOR_EACH (job, search->jobs)
        job->cluster = runner.cluster;
    return 0;
}

/* What follows the array's id in a task's, or UNKNOWN. */
static int64_t index_in(const char *id)
{
    const char *rest = id + strspn(id, DIGITS);
    int64_t index = UNKNOWN;

    if (*rest == '_' || *rest == '.')
        integer_parse(rest + 1, &index);
    return index;
}

static struct map as_set(struct arena *arena, const task_list *numbers)
{
    struct map set = {0};

    VECTOR_EACH (number, *numbers)
        map_add(arena, &set, arena_printf(arena, "%lld", (long long)*number));
    return set;
}

static bool has_index(struct arena *arena, const struct map *set, int64_t index)
{
    return map_get(set, arena_printf(arena, "%lld", (long long)index)) != NULL;
}

/* The indexes that "23_3" or "23_[2-9%2]" names. */
static struct map indexes_of(struct arena *arena, const char *id)
{
    const char *list = id + strspn(id, DIGITS);
    task_list numbers = {0};

    list += strspn(list, "_.[");
    task_list_parse(arena, arena_strndup(arena, list, strcspn(list, "%]")), MOST_INDEX, &numbers);
    return as_set(arena, &numbers);
}

/* Where "5.0" is no job, it is a step of one, which is not for us to stop. */
static bool id_means(const struct search *search, const struct map *indexes, const char *group_id,
                     const char *id)
{
    struct arena *arena = search->request->arena;
    const char *rest = text_after(search->wanted, group_id);

    if (text_equal(search->wanted, id) || text_equal(rest, ""))
        return true;
    if (!rest || !id)
        return false;
    if (*rest == '.' && !strchr(id, '.'))
        return !(search->flags & TARGET_IN_QUEUE) && text_equal(id, group_id);
    return (*rest == '_' || *rest == '.') && has_index(arena, indexes, index_in(id));
}

static bool is_batch_here(const struct search *search, const struct batch *batch)
{
    return (!search->submitter || text_equal(batch->scheduler, search->submitter->scheduler)) &&
           (!search->cluster || !batch_cluster(batch) ||
            text_equal(batch_cluster(batch), search->cluster));
}

/* Ids come round again, so the name and the time must agree too. */
static struct batch *batch_of(const struct search *search, const struct found_job *job)
{
    VECTOR_EACH (batch, search->batches) {
        if (!is_batch_here(search, *batch) || !text_equal((*batch)->name, job->name) ||
            !text_equal((*batch)->user, job->user) ||
            (known(job->submit_time) &&
             job->submit_time + CLOCK_SLACK_S < (*batch)->created_us / US_PER_S))
            continue;
        VECTOR_EACH (part, (*batch)->parts) {
            if (text_equal((*part)->job_id, job->group_id))
                return *batch;
        }
    }
    return NULL;
}

static int take_batch(struct target *target, struct batch *batch, struct error *err)
{
    const struct scheduler *scheduler = scheduler_named(batch->scheduler);
    struct arena *arena = target->request->arena;

    if (!scheduler)
        return error_set(err, "the batch '%s' went to '%s', a scheduler that this muster lacks",
                         batch->id, batch->scheduler);
    target->batch = batch;
    target->submitter = scheduler->submitter;
    target->label = arena_printf(arena, "'%s' (%s)", batch->name, batch->id);
    target->jobs = (found_list){0};
    VECTOR_EACH (task, target->tasks)
        *VECTOR_PUSH(arena, target->jobs) = (struct found_job){
            TASK_STATUS_NONE,
            .name = batch->name,
            .user = batch->user,
            .cluster = batch_cluster(batch),
            .folder = batch->code_folder ? batch->code_folder : batch->work_folder,
            .out_path = batch_task_path(arena, batch, *task, "out"),
            .err_path = batch_task_path(arena, batch, *task, "err"),
            .submit_time = batch->created_us / US_PER_S,
        };
    return 0;
}

static int take_tasks(struct target *target, struct batch *batch, const char *tasks,
                      struct error *err)
{
    if (batch_pick_tasks(target->request->arena, batch, tasks, &target->tasks, err) < 0)
        return -1;
    return take_batch(target, batch, err);
}

static int take_jobs(struct target *target, const struct search *search, const found_list *jobs,
                     const char *tasks, struct error *err)
{
    struct arena *arena = target->request->arena;
    const struct found_job *first = &jobs->items[0];
    const char *id = target_is_id(search->wanted) ? search->wanted : first->group_id;
    task_list numbers = {0};
    struct map indexes;

    if (tasks && task_list_parse(arena, tasks, MOST_INDEX, &numbers) < 0)
        return error_usage(err, "'%s' is not a list of tasks, such as 3 or 0-4,9", tasks);
    indexes = as_set(arena, &numbers);
    VECTOR_EACH (job, *jobs) {
        if (!tasks || has_index(arena, &indexes, known_or(index_in(job->status.id), 0)))
            *VECTOR_PUSH(arena, target->jobs) = *job;
    }
    if (!target->jobs.count)
        return error_missing(err, "job %s has no task '%s'", id, tasks);
    if (tasks && target->jobs.count == 1)
        id = target->jobs.items[0].status.id;
    target->submitter = search->submitter;
    target->group_id = !tasks && text_equal(id, first->group_id) ? id : NULL;
    target->label = arena_printf(arena, "job %s%s%s%s", id, first->name ? " ('" : "",
                                 first->name ? first->name : "", first->name ? "')" : "");
    return 0;
}

/* The tasks that an id stood for. If they were retried since, its output was set aside. */
static int take_part(struct target *target, const struct search *search, struct batch *batch,
                     const char *group_id, const found_list *found, const char *tasks,
                     struct error *err)
{
    const struct submitter *submitter = scheduler_named(batch->scheduler)->submitter;
    struct arena *arena = target->request->arena;
    struct map indexes = indexes_of(arena, search->wanted), ids = {0}, asked;
    const struct batch_part *meant = NULL;
    task_list numbers;

    if (batch_pick_tasks(arena, batch, tasks, &numbers, err) < 0)
        return -1;
    asked = as_set(arena, &numbers);
    VECTOR_EACH (job, *found)
        map_add(arena, &ids, job->status.id);
    VECTOR_EACH (part, batch->parts)
        meant = text_equal((*part)->job_id, group_id) ? *part : meant;
    for (size_t i = 0; meant && i < meant->tasks.count; i++) {
        const char *id = submitter->task_id ? submitter->task_id(arena, meant, i) : NULL;

        if (has_index(arena, &asked, meant->tasks.items[i]) &&
            (id_means(search, &indexes, group_id, id) || (id && map_get(&ids, id))))
            *VECTOR_PUSH(arena, target->tasks) = meant->tasks.items[i];
    }
    if (!meant || !target->tasks.count)
        return found->count ? take_jobs(target, search, found, tasks, err)
                            : error_missing(err, "there is no job '%s'", search->wanted);
    if (take_batch(target, batch, err) < 0)
        return -1;
    for (size_t i = 0; i < target->tasks.count; i++) {
        struct found_job *job = &target->jobs.items[i];
        const char *log = arena_printf(arena, "%s.%lld", job->out_path, (long long)meant->attempt);

        if (!file_exists(log))
            continue;
        job->out_path = log;
        job->err_path = arena_printf(arena, "%s.%lld", job->err_path, (long long)meant->attempt);
        job->is_superseded = true;
    }
    return 0;
}

static int find_by_id(struct target *target, struct search *search, const char *tasks,
                      struct error *err)
{
    struct arena *arena = target->request->arena;
    const char *number = number_of(arena, search->wanted);
    struct map indexes = indexes_of(arena, search->wanted);
    found_list jobs = {0};
    struct batch *batch;

    VECTOR_EACH (job, search->jobs) {
        if (id_means(search, &indexes, job->group_id, job->status.id) ||
            text_equal(job->status.source_id, search->wanted))
            *VECTOR_PUSH(arena, jobs) = *job;
    }
    batch = jobs.count ? batch_of(search, &jobs.items[0]) : NULL;
    if (batch)
        return take_part(target, search, batch, jobs.items[0].group_id, &jobs, tasks, err);
    if (jobs.count)
        return take_jobs(target, search, &jobs, tasks, err);
    VECTOR_EACH (each, search->batches) {
        VECTOR_EACH (part, (*each)->parts) {
            if (!search->jobs.count && is_batch_here(search, *each) &&
                scheduler_named((*each)->scheduler) && text_equal((*part)->job_id, number))
                return take_part(target, search, *each, number, &jobs, tasks, err);
        }
    }
    if (*search->failure.text) {
        *err = search->failure;
        return -1;
    }
    return error_missing(err, "%s knows no job '%s'",
                         search->submitter ? search->submitter->title : "the demo's batch",
                         search->wanted);
}

static int latest_first(const void *left, const void *right)
{
    const struct found_job *a = left, *b = right;
    int order = integer_compare(b->submit_time, a->submit_time);

    if (text_equal(a->group_id, b->group_id))
        return text_compare(a->status.id, b->status.id);
    return order ? order : text_compare(b->group_id, a->group_id);
}

/* The caller's jobs of the wanted name, each with the time of its whole submission. */
static found_list candidates_of(const struct search *search)
{
    struct arena *arena = search->request->arena;
    found_list jobs = {0};
    struct map earliest = {0};

    VECTOR_EACH (job, search->jobs) {
        struct found_job **first = (struct found_job **)map_place(arena, &earliest, job->group_id);

        *first = *first && (*first)->submit_time <= job->submit_time ? *first : job;
    }
    VECTOR_EACH (job, search->jobs) {
        if ((search->wanted && !text_equal(job->name, search->wanted)) ||
            ((search->flags & TARGET_IN_QUEUE) && !job->status.in_queue))
            continue;
        job->submit_time = ((struct found_job *)map_get(&earliest, job->group_id))->submit_time;
        *VECTOR_PUSH(arena, jobs) = *job;
    }
    VECTOR_SORT(jobs, latest_first);
    return jobs;
}

static int find_by_name(struct target *target, struct search *search, const char *tasks,
                        struct error *err)
{
    struct arena *arena = target->request->arena;
    found_list all = candidates_of(search), latest = {0};
    struct batch *owner = all.count ? batch_of(search, &all.items[0]) : NULL, *named;
    bool has_named = batch_find(search->request, search->wanted, &named, err) == 0 &&
                     (!search->cluster || text_equal(batch_cluster(named), search->cluster));
    struct map seen = {0};

    /* The scheduler may have forgotten a later batch. */
    if (has_named && (!all.count || (!(search->flags & TARGET_IN_QUEUE) &&
                                     named->created_us / US_PER_S > all.items[0].submit_time)))
        return take_tasks(target, named, tasks, err);
    if (!all.count && *search->failure.text) {
        *err = search->failure;
        return -1;
    }
    if (!all.count && search->wanted)
        return error_missing(err, "you have no %sjob or batch named '%s'",
                             search->flags & TARGET_IN_QUEUE ? "queued " : "recent ",
                             search->wanted);
    if (!all.count)
        return error_missing(err, "you have no %s",
                             search->flags & TARGET_IN_QUEUE ? "job in the queue" : "recent job");
    *err = (struct error){0};
    VECTOR_EACH (job, all) {
        if (text_equal(job->group_id, all.items[0].group_id))
            *VECTOR_PUSH(arena, latest) = *job;
        else if (search->wanted && job->status.in_queue && map_add(arena, &seen, job->group_id) &&
                 (!owner || batch_of(search, job) != owner))
            *VECTOR_PUSH(arena, target->namesakes) = job->group_id;
    }
    if (target->namesakes.count)
        *VECTOR_PUSH(arena, target->namesakes) = owner ? owner->id : all.items[0].group_id;
    return owner ? take_tasks(target, owner, tasks, err)
                 : take_jobs(target, search, &latest, tasks, err);
}

static int find(struct target *target, struct search *search, const char *tasks, struct error *err)
{
    struct request *request = search->request;
    struct batch *batch;

    if (batch_find(request, search->wanted, &batch, err) == 0) {
        if ((search->flags & TARGET_BATCH_FIRST) ||
            (search->wanted && !target_is_id(search->wanted) &&
             !text_equal(batch->name, search->wanted)))
            return take_tasks(target, batch, tasks, err);
    } else if ((search->flags & TARGET_BATCH_FIRST) &&
               !(err->not_found && target_is_id(search->wanted))) {
        return -1;
    }
    *err = (struct error){0};
    if (search->wanted && file_exists(search->wanted)) {
        struct job_name log = job_name_read(request->arena, search->wanted);

        search->wanted = known(log.number) ? log.id : search->wanted;
    }
    search->batches = batches_find(request, NULL);
    if (ask_scheduler(search, &search->failure) < 0 && search->failure.wrong_usage) {
        *err = search->failure;
        return -1;
    }
    return target_is_id(search->wanted) ? find_by_id(target, search, tasks, err)
                                        : find_by_name(target, search, tasks, err);
}

int target_find(struct request *request, const char *wanted, const char *tasks, unsigned flags,
                struct target *target, struct error *err)
{
    struct search search = {request, wanted, flags};

    *target = (struct target){request};
    if (wanted && !*wanted)
        return error_usage(err, "the job's id or name is empty");
    if (find(target, &search, tasks, err) < 0)
        return -1;
    watch_start(&target->watch, request, target->batch);
    return 0;
}

static void update_job(const struct target *target, struct found_job *job,
                       const struct found_job *now)
{
    struct arena *arena = target->request->arena;

    /* A job that the scheduler has forgotten has ended, nobody knows how. */
    if (!now) {
        job->status.state = job->status.in_queue ? "UNKNOWN" : job->status.state;
        job->status.in_queue = false;
        return;
    }
    if (text_equal(job->status.state, now->status.state))
        return;
    job->status.state = arena_strdup(arena, now->status.state);
    job->status.node = arena_strdup(arena, now->status.node);
    job->status.source_id = arena_strdup(arena, now->status.source_id);
    job->status.in_queue = now->status.in_queue;
    job->is_unstarted = now->is_unstarted;
    job->is_located = false;
}

static int refresh_jobs(struct target *target, struct error *err)
{
    struct job_query query = {target->jobs.items[0].group_id, .with_ended = true};
    struct arena *arena = arena_create();
    found_list found = {0};
    struct map now = {0};
    struct runner runner;
    int rc;

    target_runner(target, arena, &runner);
    rc = target->submitter->find_jobs(&runner, &query, &found, err);
    VECTOR_EACH (job, found)
        *map_place(arena, &now, job->status.id) = job;
    for (size_t i = 0; rc == 0 && i < target->jobs.count; i++)
        update_job(target, &target->jobs.items[i], map_get(&now, target->jobs.items[i].status.id));
    arena_destroy(arena);
    return rc;
}

int target_refresh(struct target *target, struct error *err)
{
    bool is_first = target->watch.due_s == 0;
    int fresh;

    if (!target->batch) {
        if (!watch_is_due(&target->watch) || is_first)
            return is_first;
        return refresh_jobs(target, err) < 0 ? watch_bear_failure(&target->watch, err)
                                             : (target->watch.failures = 0, 1);
    }
    fresh = watch_refresh(&target->watch, err);
    for (size_t i = 0; fresh > 0 && i < target->tasks.count; i++) {
        struct found_job *job = &target->jobs.items[i];

        job->status = target->watch.status.tasks[target->tasks.items[i]];
        if (job->is_superseded) {
            job->status = TASK_STATUS_NONE;
            job->status.state = "FAILED";
        }
    }
    return fresh;
}

void target_locate_output(struct target *target)
{
    VECTOR_EACH (job, target->jobs) {
        if (!target->batch && !job->is_located && target->submitter->locate_output)
            target->submitter->locate_output(target->request->arena, job);
        job->is_located = true;
    }
}

const char *target_job_label(const struct target *target, size_t index)
{
    struct arena *arena = target->request->arena;

    return target->batch ? arena_printf(arena, "task %lld", (long long)target->tasks.items[index])
                         : arena_printf(arena, "job %s", target->jobs.items[index].status.id);
}
