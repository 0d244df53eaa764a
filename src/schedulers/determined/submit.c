/* Submitting to Determined. It has commands, but no arrays or limits: each task is a command, and
 * under --J there are that many commands, each of which works through its share of the tasks. */
#include "base/text.h"
#include "schedulers/determined/client.h"
#include "schedulers/submitter.h"

#include <stdlib.h>
#include <string.h>

/* A smaller number goes first, except on Kubernetes. */
enum { LOWEST_PRIORITY = 99, LOWEST_KUBERNETES_PRIORITY = 1 };
enum { HTTP_GATEWAY_ERRORS = 502, KILL_GRACE_S = 30 };

#define MOUNTS_KEY "determined.bind_mounts"

const struct config_key determined_submit_config_keys[] = {
    {MOUNTS_KEY, CONFIG_LIST,
     "shared folders that submitted tasks see, each as PATH or HOST_PATH:CONTAINER_PATH"},
    {"determined.image", CONFIG_TEXT, "the container image that submitted tasks run in"},
    {"determined.workspace_id", CONFIG_INTEGER, "the workspace that tasks are submitted to"},
    {0},
};

struct mount {
    const char *host, *container;
    const char *resolved; /* the host path without links, as the batch's paths are */
};

struct plan {
    struct determined client;
    VECTOR(struct mount) mounts;
    json_t *config; /* what all commands share */
};

static const char *node_path(const struct submission *submission, const char *path)
{
    const struct plan *plan = submission->plan;

    VECTOR_EACH (mount, plan->mounts) {
        const char *rest = text_after(path, mount->resolved);

        if (rest && (!*rest || *rest == '/'))
            return arena_printf(submission->runner->arena, "%s%s", mount->container, rest);
    }
    return NULL;
}

static int read_mounts(struct runner *runner, struct plan *plan, struct error *err)
{
    text_list entries = config_list(runner->arena, runner->config, MOUNTS_KEY);

    VECTOR_EACH (entry, entries) {
        text_list paths = text_split(runner->arena, *entry, ':');
        char *resolved;

        if (!paths.count || paths.count > 2 || *paths.items[0] != '/' ||
            *paths.items[paths.count - 1] != '/')
            return error_set(err, MOUNTS_KEY ": '%s' is not /PATH or /HOST_PATH:/CONTAINER_PATH",
                             *entry);
        resolved = realpath(paths.items[0], NULL);
        *VECTOR_PUSH(runner->arena, plan->mounts) =
            (struct mount){paths.items[0], paths.items[paths.count - 1],
                           resolved ? arena_strdup(runner->arena, resolved) : paths.items[0]};
        free(resolved);
    }
    return 0;
}

static int check_mounted(const struct submission *submission, const char *path, const char *what,
                         struct error *err)
{
    if (node_path(submission, path))
        return 0;
    return error_set(err,
                     "Determined runs tasks in containers, and no bind mount holds %s '%s'; name a "
                     "folder above it that the agents share in the configuration, as in "
                     "'determined: {bind_mounts: [/home]}'",
                     what, path);
}

/* Takes over VALUE. PATH is dotted, and objects are made along it. */
static void set_path(struct arena *arena, json_t *object, const char *path, json_t *value)
{
    text_list keys = text_split(arena, path, '.');

    for (size_t i = 0; i + 1 < keys.count; i++) {
        if (!json_is_object(json_object_get(object, keys.items[i])))
            json_object_set_new(object, keys.items[i], json_object());
        object = json_object_get(object, keys.items[i]);
    }
    json_object_set_new(object, keys.items[keys.count - 1], value);
}

/* KEY=VALUE as `det cmd run --config` takes it: the value is JSON, or else text. */
static int set_raw(struct arena *arena, json_t *config, const char *option, struct error *err)
{
    const char *equals = strchr(option, '=');
    const char *key = equals ? arena_strndup(arena, option, (size_t)(equals - option)) : "";
    json_t *value;

    if (!text_split(arena, key, '.').count)
        return error_usage(err, "'%s' is not KEY=VALUE, such as resources.shm_size=8G", option);
    if (text_in_list("entrypoint,description,bind_mounts", key))
        return error_usage(err, "'%s' cannot be passed on: muster sets it", key);
    value = json_loads(equals + 1, JSON_DECODE_ANY, NULL);
    value = value ? value : json_string(equals + 1);
    if (!value)
        return error_usage(err, "the value of '%s' is not UTF-8", key);
    set_path(arena, config, key, value);
    return 0;
}

static int make_config(struct submission *submission, struct plan *plan, struct error *err)
{
    struct arena *arena = submission->runner->arena;
    const struct job_request *job = &submission->batch->job;
    const char *image = config_text(submission->runner->config, "determined.image", NULL);
    json_t *mounts = json_array();

    plan->config = json_keep(arena, json_pack("{s:o}", "bind_mounts", mounts));
    VECTOR_EACH (mount, plan->mounts)
        json_array_append_new(mounts, json_pack("{s:s, s:s}", "host_path", mount->host,
                                                "container_path", mount->container));
    set_path(arena, plan->config, "resources.slots", json_integer(job->gpus));
    if (job->partition)
        set_path(arena, plan->config, "resources.resource_pool", json_string(job->partition));
    if (job->low_priority) /* until the pool is known */
        set_path(arena, plan->config, "resources.priority", json_null());
    if (image)
        set_path(arena, plan->config, "environment.image", json_string(image));
    VECTOR_EACH (option, job->raw_options) {
        if (set_raw(arena, plan->config, *option, err) < 0)
            return -1;
    }
    return 0;
}

/* Which number is the lowest depends on the pool, and some kinds take one only to ignore it. */
static int set_low_priority(struct arena *arena, struct plan *plan, struct error *err)
{
    const json_t *resources = json_object_get(plan->config, "resources");
    const char *named = json_text_at(resources, "resource_pool"), *kind = NULL;
    const char *usual =
        json_integer_at(resources, "slots") ? "defaultComputePool" : "defaultAuxPool";
    json_t *answer, *pool;
    size_t index;

    if (!json_is_null(json_object_get(resources, "priority")))
        return 0; /* from a raw option */
    if (determined_ask(&plan->client, "resource-pools", "/api/v1/resource-pools", NULL, &answer,
                       err) < 0)
        return -1;
    json_array_foreach (json_object_get(answer, "resourcePools"), index, pool) {
        const char *name = json_text_at(pool, "name");

        if (named ? !text_equal(name, named) : !json_is_true(json_object_get(pool, usual)))
            continue;
        kind = text_after(json_text_at(pool, "schedulerType"), "SCHEDULER_TYPE_");
        if (text_in_list("FAIR_SHARE,ROUND_ROBIN,SLURM,PBS", kind))
            return error_usage(
                err, "--low-prio cannot be honoured: the pool '%s' has no priorities", name);
    }
    if (!kind)
        return error_usage(err,
                           "--low-prio cannot be honoured: the master does not tell how the "
                           "pool '%s' orders its jobs",
                           named ? named : "default");
    set_path(arena, plan->config, "resources.priority",
             json_integer(text_equal(kind, "KUBERNETES") ? LOWEST_KUBERNETES_PRIORITY
                                                         : LOWEST_PRIORITY));
    return 0;
}

static int prepare(struct submission *submission, struct error *err)
{
    struct plan *plan = submission->plan = ARENA_NEW(submission->runner->arena, struct plan);
    const struct batch *batch = submission->batch;

    if (submission->after_any.count)
        return error_set(err, "Determined cannot keep --J while tasks of the batch still run; wait "
                              "for them, or give --J 0");
    if (read_mounts(submission->runner, plan, err) < 0 ||
        check_mounted(submission, batch->folder, "the batch's folder", err) < 0 ||
        check_mounted(submission, batch->work_folder, "the folder of submission", err) < 0 ||
        make_config(submission, plan, err) < 0 ||
        determined_open(submission->runner, &plan->client, err) < 0)
        return -1;
    if (plan->client.warning)
        submission_note(submission, "%s", plan->client.warning);
    if (!json_keep(submission->runner->arena, json_string(node_path(submission, batch->folder))))
        return error_set(err, "Determined needs a folder whose path is UTF-8");
    return batch->job.low_priority ? set_low_priority(submission->runner->arena, plan, err) : 0;
}

static void cut(const struct submission *submission, struct batch_part *part)
{
    size_t commands = (size_t)submission->batch->job.most_running, share = 1;

    if (commands && commands < submission->task_count) {
        size_t small = submission->task_count / commands;

        /* The shares that take the remainder come first. */
        share =
            small + (part->tasks.count > small * (commands - submission->task_count % commands));
    }
    part->tasks.count = share;
}

static json_t *entrypoint(const struct submission *submission, const struct batch_part *part)
{
    struct arena *arena = submission->runner->arena;
    int64_t limit_s = submission->batch->job.time_limit_s;
    const char *launcher = known(limit_s) ? arena_printf(arena, " timeout -k %d %lld", KILL_GRACE_S,
                                                         (long long)limit_s)
                                          : "";
    json_t *words =
        json_pack("[s, s, s, s]", "bash", "-c",
                  arena_printf(arena,
                               "cd \"$0\" || exit; failed=0; for task; do bash run.sh \"$task\"%s "
                               ">\"$task.out\" 2>\"$task.err\" || failed=$?; done; exit $failed",
                               launcher),
                  node_path(submission, submission->batch->folder));

    VECTOR_EACH (task, part->tasks)
        json_array_append_new(words, json_sprintf("%lld", (long long)*task));
    return words;
}

/* The description ends in the batch's id, by which its commands are found again. */
static struct job_file describe(const struct submission *submission, const struct batch_part *part,
                                const char *previous)
{
    struct arena *arena = submission->runner->arena;
    const struct plan *plan = submission->plan;
    const struct batch *batch = submission->batch;
    int64_t workspace = config_integer(submission->runner->config, "determined.workspace_id", 0);
    json_t *config = json_copy(plan->config), *body = json_pack("{s:o}", "config", config);
    struct job_file file = {0};
    char *text;

    (void)previous;
    json_object_set_new(config, "description", json_sprintf("%s (%s)", batch->name, batch->id));
    json_object_set_new(config, "entrypoint", entrypoint(submission, part));
    if (workspace)
        json_object_set_new(body, "workspaceId", json_integer(workspace));
    text = json_dumps(body, JSON_INDENT(1));
    file.text = arena_printf(arena, "%s\n", text);
    free(text);
    json_decref(body);
    return file;
}

static int send(struct submission *submission, struct batch_part *part, const struct job_file *file,
                struct error *err)
{
    struct plan *plan = submission->plan;
    struct determined_call call = {.label = "launch", .path = "/api/v1/commands", .optional = true};
    json_t *body, *warning;
    size_t index;

    part->outcome = PART_REFUSED;
    if (json_parse(submission->runner->arena, file->text, strlen(file->text), &body, err) < 0)
        return -1;
    call.body = body;
    if (determined_run(&plan->client, &(struct determined_call *){&call}, 1, err) < 0)
        return -1;
    part->job_id = json_text_at(json_object_get(call.json, "command"), "id");
    if (call.failure || !part->job_id) {
        if (call.status < 400 || call.status >= HTTP_GATEWAY_ERRORS)
            part->outcome = PART_UNKNOWN;
        return error_set(err, "%s", call.failure ? call.failure : "the master named no command");
    }
    part->outcome = PART_QUEUED;
    json_array_foreach (json_object_get(call.json, "warnings"), index, warning) {
        if (json_is_string(warning))
            submission_note(submission, "The master warns: %s.", json_string_value(warning));
    }
    return 0;
}

static int read_queue(struct runner *runner, const batch_list *batches, queued_list *queue,
                      struct error *err)
{
    struct determined client;
    json_t *answer, *command;
    size_t index;

    (void)batches;
    if (determined_open(runner, &client, err) < 0 ||
        determined_ask(&client, "batch-queue", "/api/v1/commands", NULL, &answer, err) < 0)
        return -1;
    json_array_foreach (json_object_get(answer, "commands"), index, command) {
        const char *description = json_text_at(command, "description");
        const char *id =
            description && text_ends(description, ")") ? strrchr(description, '(') : NULL;
        struct queued_task task = {.index = UNKNOWN, .status = TASK_STATUS_NONE};

        task.job_id = json_text_at(command, "id");
        if (!id || !task.job_id)
            continue;
        task.batch_id = arena_strndup(runner->arena, id + 1, strlen(id) - 2);
        task.status.in_queue = !text_equal(json_text_at(command, "state"), "STATE_TERMINATED");
        task.status.state = task.status.in_queue ? "PENDING" : "FAILED";
        task.status.reason = task.status.in_queue ? NULL : json_text_at(command, "exitStatus");
        *VECTOR_PUSH(runner->arena, *queue) = task;
    }
    return 0;
}

static int cancel(struct runner *runner, const char *cluster, const text_list *ids,
                  struct error *err)
{
    json_t *nothing = json_keep(runner->arena, json_object()), *answer;
    struct determined client;

    (void)cluster;
    if (determined_open(runner, &client, err) < 0)
        return -1;
    VECTOR_EACH (id, *ids) {
        const char *path =
            arena_printf(runner->arena, "/api/v1/commands/%s/kill", url_escape(runner->arena, *id));

        if (determined_ask(&client, "kill", path, nothing, &answer, err) < 0)
            return -1;
    }
    return 0;
}

static const char *task_id(struct arena *arena, const struct batch_part *part, size_t position)
{
    (void)arena;
    (void)position;
    return part->job_id;
}

const struct submitter determined_submitter = {
    .scheduler = "determined",
    .title = "Determined",
    .folder = ".muster_jobs",
    .lacks = "cores,mem,gpu-mem,gpu-type,account,qos,requirements,rank,after,ear,interactive,nodes,"
             "resume,cluster,jupyter",
    .in_containers = true,
    .prepare = prepare,
    .cut = cut,
    .describe = describe,
    .send = send,
    .read_queue = read_queue,
    .cancel = cancel,
    .task_id = task_id,
    .node_path = node_path,
};
