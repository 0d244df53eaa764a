#include "commands/submit/batch_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

#define RECORD_FILE "batch.json"
#define PARTS_FILE "parts.jsonl"

enum { US_PER_S = 1000000, NS_PER_US = 1000 };

static const char *const outcome_words[] = {
    [PART_UNKNOWN] = "unknown", [PART_QUEUED] = "queued", [PART_REFUSED] = "refused"};

static const char *path_in(struct arena *arena, const char *folder, const char *name)
{
    return arena_printf(arena, "%s/%s", folder, name);
}

void batch_name_folder(struct arena *arena, struct batch *batch, const char *parent, int64_t now)
{
    struct timespec moment;
    int64_t us;

    clock_gettime(CLOCK_REALTIME, &moment);
    us = moment.tv_nsec / NS_PER_US;
    if (!getenv("MUSTER_NOW"))
        now = moment.tv_sec; /* so that the fraction belongs to it, and batches sort as they came */
    batch->created_us = now * US_PER_S + us;
    batch->id = arena_printf(arena, "%s_%s_%06lld", batch->user,
                             time_format_as(arena, now, "%Y%m%d_%H%M%S"), (long long)us);
    batch->folder = path_in(arena, parent, batch->id);
}

int batch_make_folder(struct arena *arena, const struct batch *batch, struct error *err)
{
    const char *parent =
        arena_strndup(arena, batch->folder, strlen(batch->folder) - strlen(batch->id));

    if (folder_make(arena, parent, 0777, err) < 0)
        return -1;
    if (mkdir(batch->folder, 0777) < 0)
        return error_system(err, "cannot create the folder '%s'", batch->folder);
    return 0;
}

bool batch_is_in(struct arena *arena, const char *folder)
{
    return file_exists(path_in(arena, folder, RECORD_FILE));
}

static json_t *job_to_json(const struct job_request *job)
{
    json_t *raw = json_array();

    VECTOR_EACH (option, job->raw_options)
        json_array_append_new(raw, json_string(*option));
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:s?, s:s?, s:s?, s:s?, s:s?, s:s?, s:o, s:o, s:b, "
                     "s:b, s:I, s:I}",
                     "cpus", json_known(job->cpus), "mem_bytes", json_known(job->mem_bytes), "gpus",
                     json_known(job->gpus), "gpu_mem_bytes", json_known(job->gpu_mem_bytes),
                     "time_limit_s", json_known(job->time_limit_s), "gpu_type", job->gpu_type,
                     "partition", job->partition, "account", job->account, "qos", job->qos,
                     "requirements", job->requirements, "rank", job->rank, "raw_options", raw,
                     "most_running", json_known(job->most_running), "low_priority",
                     job->low_priority, "ear", job->ear, "nodes", (json_int_t)job->nodes, "resumes",
                     (json_int_t)job->resumes);
}

static struct job_request job_from_json(struct arena *arena, const json_t *object)
{
    struct job_request job = {
        .cpus = json_integer_at(object, "cpus"),
        .mem_bytes = json_integer_at(object, "mem_bytes"),
        .gpus = known_or(json_integer_at(object, "gpus"), 0),
        .gpu_mem_bytes = json_integer_at(object, "gpu_mem_bytes"),
        .time_limit_s = json_integer_at(object, "time_limit_s"),
        .gpu_type = json_text_at(object, "gpu_type"),
        .partition = json_text_at(object, "partition"),
        .account = json_text_at(object, "account"),
        .qos = json_text_at(object, "qos"),
        .requirements = json_text_at(object, "requirements"),
        .rank = json_text_at(object, "rank"),
        .most_running = known_or(json_integer_at(object, "most_running"), 0),
        .nodes = known_or(json_integer_at(object, "nodes"), 0),
        .resumes = known_or(json_integer_at(object, "resumes"), 0),
        .low_priority = json_is_true(json_object_get(object, "low_priority")),
        .ear = json_is_true(json_object_get(object, "ear")),
    };
    json_t *option;
    size_t index;

    json_array_foreach (json_object_get(object, "raw_options"), index, option) {
        if (json_is_string(option))
            *VECTOR_PUSH(arena, job.raw_options) = json_string_value(option);
    }
    return job;
}

static json_t *grid_to_json(struct arena *arena, const struct grid *grid)
{
    json_t *axes = json_object();

    VECTOR_EACH (axis, grid->axes) {
        json_t *values = json_array();

        VECTOR_EACH (value, axis->values)
            json_array_append_new(values, json_string(utf8_repair(arena, *value)));
        json_object_set_new(axes, axis->name, values);
    }
    return axes;
}

static struct grid grid_from_json(struct arena *arena, json_t *axes)
{
    struct grid grid = {0};
    json_t *values, *value;
    const char *name;
    size_t index;

    json_object_foreach (axes, name, values) {
        struct grid_axis axis = {name};

        json_array_foreach (values, index, value)
            *VECTOR_PUSH(arena, axis.values) = json_string_value(value);
        if (axis.values.count)
            *VECTOR_PUSH(arena, grid.axes) = axis;
    }
    return grid;
}

int batch_save(struct arena *arena, const struct batch *batch, struct error *err)
{
    json_t *record = json_pack(
        "{s:i, s:s, s:s, s:s, s:s, s:I, s:I, s:o, s:s?, s:s?, s:o}", "format", BATCH_FORMAT, "name",
        batch->name, "user", utf8_repair(arena, batch->user), "scheduler", batch->scheduler,
        "work_folder", utf8_repair(arena, batch->work_folder), "created_us",
        (json_int_t)batch->created_us, "tasks", (json_int_t)batch->tasks, "job",
        job_to_json(&batch->job), "commit", utf8_repair(arena, batch->commit), "code_folder",
        utf8_repair(arena, batch->code_folder), "grid", grid_to_json(arena, &batch->grid));

    return json_write_file(arena, path_in(arena, batch->folder, RECORD_FILE),
                           json_keep(arena, record), 0666, err);
}

int batch_save_part(struct arena *arena, const struct batch *batch, size_t index, struct error *err)
{
    const struct batch_part *part = batch->parts.items[index];
    const char *path = path_in(arena, batch->folder, PARTS_FILE);
    json_t *line = json_pack(
        "{s:I, s:s, s:I, s:I, s:s, s:s?, s:s?, s:s?, s:o, s:o, s:b}", "part", (json_int_t)index,
        "tasks", task_list_format(arena, &part->tasks, 0), "offset", (json_int_t)part->offset,
        "attempt", (json_int_t)part->attempt, "outcome", outcome_words[part->outcome], "job_id",
        utf8_repair(arena, part->job_id), "cluster", utf8_repair(arena, part->cluster), "host",
        utf8_repair(arena, part->host), "mem_bytes", json_known(part->mem_bytes), "time_limit_s",
        json_known(part->time_limit_s), "cancelled", part->cancelled);
    FILE *file = fopen(path, "a+e");
    bool written;

    json_keep(arena, line);
    if (!file)
        return error_system(err, "cannot write '%s'", path);
    /* A line that a full disk cut short must not swallow this one. */
    if (fseek(file, -1, SEEK_END) == 0 && fgetc(file) != '\n' && fseek(file, 0, SEEK_END) == 0)
        fputc('\n', file);
    fseek(file, 0, SEEK_END);
    written = json_dumpf(line, file, JSON_COMPACT) == 0 && fputc('\n', file) != EOF;
    return fclose(file) == 0 && written ? 0 : error_system(err, "cannot write '%s'", path);
}

int batch_save_found(struct arena *arena, const struct batch *batch, struct error *err)
{
    for (size_t i = 0; i < batch->parts.count; i++) {
        if (batch->parts.items[i]->found && batch_save_part(arena, batch, i, err) < 0)
            return -1;
    }
    return 0;
}

static int read_part(struct arena *arena, const json_t *line, struct batch *batch)
{
    const char *tasks = json_text_at(line, "tasks");
    int64_t index = json_integer_at(line, "part");
    struct batch_part *part = ARENA_NEW(arena, struct batch_part);

    *part = (struct batch_part){
        .offset = known_or(json_integer_at(line, "offset"), 0),
        .attempt = known_or(json_integer_at(line, "attempt"), 1),
        .job_id = json_text_at(line, "job_id"),
        .cluster = json_text_at(line, "cluster"),
        .host = json_text_at(line, "host"),
        .mem_bytes = json_integer_at(line, "mem_bytes"),
        .time_limit_s = json_integer_at(line, "time_limit_s"),
        .cancelled = json_is_true(json_object_get(line, "cancelled")),
    };
    for (size_t i = 0; i < ARRAY_LEN(outcome_words); i++) {
        if (text_equal(outcome_words[i], json_text_at(line, "outcome")))
            part->outcome = (enum part_outcome)i;
    }
    if (!tasks || task_list_parse(arena, tasks, batch->tasks, &part->tasks) < 0 || index < 0 ||
        index > (int64_t)batch->parts.count || part->offset < 0 ||
        part->offset > part->tasks.items[0] || (part->outcome == PART_QUEUED && !part->job_id))
        return -1;
    if (index == (int64_t)batch->parts.count)
        *VECTOR_PUSH(arena, batch->parts) = NULL;
    batch->parts.items[index] = part;
    return 0;
}

/* A later line for a part replaces the earlier ones. One that was cut short never took effect. */
static int read_parts(struct arena *arena, struct batch *batch, struct error *err)
{
    const char *path = path_in(arena, batch->folder, PARTS_FILE);
    size_t number = 0;
    char *text;

    if (!file_exists(path))
        return 0;
    if (file_read(arena, path, &text, NULL, err) < 0)
        return -1;
    for (char *line; (line = strsep(&text, "\n"));) {
        json_t *value;

        number++;
        if (!*line || (*line == '{' && !text_ends(line, "}")))
            continue;
        if (json_parse(arena, line, strlen(line), &value, err) < 0 ||
            read_part(arena, value, batch) < 0)
            return error_set(err, "%s line %zu does not describe a part of this batch", path,
                             number);
    }
    return 0;
}

int batch_load(struct arena *arena, const char *folder, struct batch **batch, struct error *err)
{
    const char *path = path_in(arena, folder, RECORD_FILE);
    struct batch *loaded = ARENA_NEW(arena, struct batch);
    json_t *record;

    if (json_read_file(arena, path, &record, err) < 0)
        return -1;
    if (json_integer_at(record, "format") > BATCH_FORMAT)
        return error_set(err, "'%s' was made by a newer muster; upgrade to read it", folder);
    *loaded = (struct batch){
        .id = strrchr(folder, '/') + 1,
        .folder = folder,
        .name = json_text_at(record, "name"),
        .user = json_text_at(record, "user"),
        .scheduler = json_text_at(record, "scheduler"),
        .work_folder = json_text_at(record, "work_folder"),
        .code_folder = json_text_at(record, "code_folder"),
        .commit = json_text_at(record, "commit"),
        .grid = grid_from_json(arena, json_object_get(record, "grid")),
        .created_us = json_integer_at(record, "created_us"),
        .tasks = json_integer_at(record, "tasks"),
        .job = job_from_json(arena, json_object_get(record, "job")),
    };
    if (json_integer_at(record, "format") < 1 || !loaded->name || !loaded->user ||
        !loaded->scheduler || !loaded->work_folder || loaded->created_us < 0 || loaded->tasks < 1 ||
        loaded->tasks > BATCH_MOST_TASKS)
        return error_set(err, "'%s' does not describe a batch", path);
    *batch = loaded;
    return read_parts(arena, loaded, err);
}

static void close_file(void *file)
{
    fclose(file);
}

/* Some cluster file systems have no locks; there we go on without one. */
int batch_lock(struct arena *arena, const struct batch *batch, struct error *err)
{
    const char *path = path_in(arena, batch->folder, "lock");
    FILE *file = fopen(path, "ae");

    if (!file)
        return error_system(err, "cannot change the batch in '%s'", batch->folder);
    arena_defer(arena, close_file, file);
    if (flock(fileno(file), LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return error_set(err, "another muster is changing the batch '%s'", batch->id);
    return 0;
}
