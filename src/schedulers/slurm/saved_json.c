/* The JSON of squeue, sinfo, scontrol and slurmrestd, from 21.08 on. */
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"
#include "schedulers/slurm/saved.h"
#include "schedulers/slurm/values.h"

#include <inttypes.h>
#include <string.h>

#define NO_VALUE ((int64_t)0xFFFFFFFE) /* and one more is "infinite" */

/* A bare number, or from 23.02 {"set": true, "infinite": false, "number": 2}. */
static int64_t number_at(const json_t *object, const char *key)
{
    const json_t *boxed = json_object_get(object, key);
    int64_t number = json_integer_at(object, key);

    if (json_is_object(boxed) && !json_is_false(json_object_get(boxed, "set")) &&
        !json_is_true(json_object_get(boxed, "infinite")))
        number = json_integer_at(boxed, "number");
    return number < 0 || number == NO_VALUE || number == NO_VALUE + 1 ? UNKNOWN : number;
}

static int64_t time_at(const json_t *object, const char *key)
{
    return number_at(object, key) > 0 ? number_at(object, key) : UNKNOWN;
}

/* A string, or from some release on a list of them. NULL if the key is absent. */
static const char *joined_at(struct arena *arena, const json_t *object, const char *key,
                             const char *separator)
{
    const json_t *value = json_object_get(object, key);
    text_list words = {0};

    if (!json_is_array(value))
        return json_string_value(value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (json_is_string(json_array_get(value, i)))
            *VECTOR_PUSH(arena, words) = json_string_value(json_array_get(value, i));
    }
    return text_join(arena, &words, separator);
}

static const char *text_at(struct arena *arena, const json_t *object, const char *key)
{
    return slurm_text(joined_at(arena, object, key, ","));
}

static const char *decimal(struct arena *arena, int64_t number)
{
    return known(number) ? arena_printf(arena, "%" PRId64, number) : NULL;
}

/* The base state comes first; a flag that is a state too is what squeue shows. */
static const char *state_of(struct arena *arena, const json_t *entry)
{
    text_list words = text_split(arena, text_at(arena, entry, "job_state"), ',');

    for (size_t i = 1; i < words.count; i++) {
        if (job_state_phase(words.items[i]) != JOB_UNCLEAR)
            return words.items[i];
    }
    return words.count ? words.items[0] : NULL;
}

static int read_identity(struct arena *arena, const json_t *entry, struct job *job)
{
    const char *tasks = text_at(arena, entry, "array_task_string");
    int64_t array = number_at(entry, "array_job_id"), leader = number_at(entry, "het_job_id");

    job->id = job->source_id = decimal(arena, number_at(entry, "job_id"));
    job->user = text_at(arena, entry, "user_name");
    if (!job->user)
        job->user = decimal(arena, number_at(entry, "user_id"));
    job_set_state(job, state_of(arena, entry));
    if (!tasks)
        tasks = decimal(arena, number_at(entry, "array_task_id"));
    if (leader > 0)
        job->id = arena_printf(arena, "%" PRId64 "+%" PRId64, leader,
                               known_or(number_at(entry, "het_job_offset"), 0));
    if (array > 0 && tasks)
        return saved_set_array_id(arena, job, decimal(arena, array), tasks);
    return 0;
}

static void read_description(struct arena *arena, const json_t *entry, struct job *job)
{
    job->name = json_text_at(entry, "name");
    job->account = text_at(arena, entry, "account");
    job->qos = text_at(arena, entry, "qos");
    job->partition = text_at(arena, entry, "partition");
    job->kind = json_is_false(json_object_get(entry, "batch_flag")) ? "interactive" : "batch";
    job->reason = text_at(arena, entry, "state_reason");
    job->dependency = text_at(arena, entry, "dependency");
    job->node_list = text_at(arena, entry, "nodes");
    job->required_nodes = text_at(arena, entry, "required_nodes");
    job->reservation = text_at(arena, entry, "resv_name");
    job->constraints = text_at(arena, entry, "features");
    job->planned_nodes = text_at(arena, entry, "scheduled_nodes");
    /* 26.05 leaves "shared" empty. */
    job->exclusive =
        text_lists_meet("none,user,mcs", joined_at(arena, entry, "shared", ",")) ||
        json_is_true(json_object_get(
            json_object_get(json_object_get(entry, "job_resources"), "nodes"), "whole"));
    job->nodes = number_at(entry, "node_count");
    job->cpus = number_at(entry, "cpus");
    job->priority = number_at(entry, "priority");
    job->submit_time = time_at(entry, "submit_time");
    job->start_time = time_at(entry, "start_time");
    job->end_time = time_at(entry, "end_time");
    job->time_limit_s = known_product(number_at(entry, "time_limit"), MINUTE_S);
}

static int read_job(struct arena *arena, const json_t *entry, struct snapshot *snapshot,
                    struct error *err)
{
    struct job *job = snapshot_add_job(arena, snapshot);
    const struct saved_resources resources = {
        .allocated = json_text_at(entry, "tres_alloc_str"),
        .requested = json_text_at(entry, "tres_req_str"),
        .per_job = json_text_at(entry, "tres_per_job"),
        .per_node = json_text_at(entry, "tres_per_node"),
        .per_task = json_text_at(entry, "tres_per_task"),
        .per_socket = json_text_at(entry, "tres_per_socket"),
        .detail = joined_at(arena, entry, "gres_detail", ","),
        .tasks = number_at(entry, "tasks"),
    };
    const char *invalid;

    if (!json_object_get(entry, "job_state") && json_object_get(entry, "steps"))
        return error_set(err, "it is from sacct; read a history with --db or 'muster ingest'");
    if (!known(number_at(entry, "job_id")))
        return error_set(err, "a job has no job_id");
    if (read_identity(arena, entry, job) < 0)
        return error_set(err, "job %s: invalid array tasks '%.80s'", job->source_id, job->id);
    read_description(arena, entry, job);
    if (!snapshot->cluster)
        snapshot->cluster = text_at(arena, entry, "cluster");
    invalid = saved_set_resources(arena, &resources, job);
    return invalid ? error_set(err, "job %s: invalid resources '%.80s'", job->id, invalid) : 0;
}

static int read_node(struct arena *arena, const json_t *entry, struct snapshot *snapshot,
                     struct error *err)
{
    const char *state = joined_at(arena, entry, "state", "+"), *invalid;
    const char *flags = joined_at(arena, entry, "state_flags", "+");
    struct node *node = snapshot_add_node(arena, snapshot);

    node->name = text_at(arena, entry, "name");
    if (!node->name)
        return error_set(err, "a node has no name");
    node_set_state(arena, node,
                   arena_printf(arena, "%s+%s", state ? state : "UNKNOWN", flags ? flags : ""));
    node->reason = text_at(arena, entry, "reason");
    node->partitions = text_at(arena, entry, "partitions");
    node->features = text_at(arena, entry, "features");
    node->reservation = text_at(arena, entry, "reservation");
    node->cpus = known_or(number_at(entry, "effective_cpus"), number_at(entry, "cpus"));
    node->cpus_held = number_at(entry, "alloc_cpus");
    node->mem_bytes = known_product(number_at(entry, "real_memory"), MIB);
    node->mem_held_bytes = known_product(number_at(entry, "alloc_memory"), MIB);
    invalid = saved_set_gres(arena, node, json_text_at(entry, "gres"),
                             json_text_at(entry, "gres_used"), NULL);
    return invalid ? error_set(err, "node %s: invalid resources '%.80s'", node->name, invalid) : 0;
}

static int read_list(struct arena *arena, const json_t *entries, unsigned part,
                     struct snapshot *snapshot, struct error *err)
{
    if (json_is_array(entries))
        snapshot->parts |= part;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if ((part == SNAPSHOT_JOBS ? read_job : read_node)(arena, json_array_get(entries, i),
                                                           snapshot, err) < 0)
            return -1;
    }
    return 0;
}

static int check_answer(const json_t *root, struct error *err)
{
    const json_t *failure = json_array_get(json_object_get(root, "errors"), 0);
    const char *said = json_text_at(failure, "description");

    if (failure) {
        said = said && *said ? said : json_text_at(failure, "error");
        return error_set(err, "Slurm answered with an error: %.200s", said ? said : "unknown");
    }
    if (json_object_get(root, "sinfo"))
        return error_set(err, "from 23.02, sinfo --json adds nodes up; save the output of "
                              "'scontrol show node --json' instead");
    if (!json_is_array(json_object_get(root, "jobs")) &&
        !json_is_array(json_object_get(root, "nodes")))
        return error_set(err, "it has no list of jobs or nodes");
    return 0;
}

int saved_read_json(struct arena *arena, const struct saved_file *file, struct snapshot *snapshot,
                    struct error *err)
{
    const json_t *meta, *slurm;
    const char *repaired = utf8_repair(arena, file->text);
    json_t *root;

    if (json_parse(arena, repaired, strlen(repaired), &root, err) < 0 ||
        check_answer(root, err) < 0)
        return -1;
    meta = json_object_get(root, "meta");
    slurm = json_object_get(meta, json_object_get(meta, "slurm") ? "slurm" : "Slurm");
    snapshot->version = json_text_at(slurm, "release");
    if (text_at(arena, slurm, "cluster"))
        snapshot->cluster = text_at(arena, slurm, "cluster");
    if (time_at(root, "last_update") > snapshot->time)
        snapshot->time = time_at(root, "last_update");
    if (read_list(arena, json_object_get(root, "jobs"), SNAPSHOT_JOBS, snapshot, err) < 0)
        return -1;
    return read_list(arena, json_object_get(root, "nodes"), SNAPSHOT_NODES, snapshot, err);
}
