/* sacct --json. Each job and step is turned into the row that sacct -P would print, so that both
 * forms are understood in one place. */
#include "base/buffer.h"
#include "base/json_items.h"
#include "base/text.h"
#include "schedulers/slurm/sacct.h"
#include "schedulers/slurm/sacct_jobs.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define NO_VALUE ((int64_t)0xFFFFFFFE) /* and one more is "infinite" */
enum { SAMPLE_BYTES = 64 * 1024, LONGEST_KEY = 31 };

struct reader {
    struct run_sink *sink;
    struct sacct_jobs *jobs;
};

static const json_t *value_at(const json_t *value, const char *path)
{
    char key[LONGEST_KEY + 1];

    for (const char *end; value && *path; path = end + (*end == '.')) {
        end = strchrnul(path, '.');
        *(char *)mempcpy(key, path, (size_t)(end - path)) = '\0';
        value = json_object_get(value, key);
    }
    return value;
}

/* A bare number, or from 23.02 {"set": true, "infinite": false, "number": 2}. */
static int64_t number_at(const json_t *object, const char *path)
{
    const json_t *value = value_at(object, path);
    double number;

    if (json_is_object(value) && !json_is_false(json_object_get(value, "set")) &&
        !json_is_true(json_object_get(value, "infinite")))
        value = json_object_get(value, "number");
    number = json_is_number(value) ? json_number_value(value) : -1;
    if (number < 0 || number > 1e18 || (int64_t)number / 2 == NO_VALUE / 2)
        return UNKNOWN;
    return (int64_t)number;
}

static const char *decimal_at(struct arena *arena, const json_t *object, const char *path)
{
    int64_t number = number_at(object, path);

    if (known(number))
        return arena_printf(arena, "%" PRId64, number);
    return value_at(object, path) ? "" : NULL;
}

/* A string, or from some release on the first of a list of them. */
static const char *text_at(struct arena *arena, const json_t *object, const char *path)
{
    const json_t *value = value_at(object, path);

    return arena_strdup(arena,
                        json_string_value(json_is_array(value) ? json_array_get(value, 0) : value));
}

/* A run that was requeued is listed as PENDING, with a flag that says what became of it. */
static const char *state_at(struct arena *arena, const json_t *object, const char *path)
{
    const json_t *word;
    size_t i;

    json_array_foreach (value_at(object, path), i, word) {
        if (text_equal(json_string_value(word), "REQUEUED"))
            return "REQUEUED";
        if (text_equal(json_string_value(word), "RESIZING"))
            return "RESIZING";
    }
    return text_at(arena, object, path);
}

static const char *resources_at(struct arena *arena, const json_t *object, const char *path)
{
    const json_t *list = value_at(object, path), *item;
    struct buffer text = {0};
    size_t i;

    json_array_foreach (list, i, item) {
        const char *type = json_string_value(json_object_get(item, "type"));
        const char *name = json_string_value(json_object_get(item, "name"));

        if (!type || !known(number_at(item, "count")))
            continue;
        buffer_separate(&text, ",");
        buffer_printf(&text, "%s%s%s=%" PRId64, type, name && *name ? "/" : "", name ? name : "",
                      number_at(item, "count"));
    }
    return list ? buffer_finish(&text, arena) : NULL;
}

/* What jobs and steps have alike. */
static void read_shared(struct arena *arena, const json_t *entry, struct sacct_row *row)
{
    int64_t seconds = number_at(entry, "time.total.seconds");
    int64_t microseconds = known_or(number_at(entry, "time.total.microseconds"), 0);
    int64_t signal = known_or(number_at(entry, "exit_code.signal.id"),
                              number_at(entry, "exit_code.signal.signal_id"));
    int64_t code = number_at(entry, "exit_code.return_code");

    row->values[SACCT_ELAPSED_RAW] = decimal_at(arena, entry, "time.elapsed");
    if (known(seconds))
        row->values[SACCT_TOTAL_CPU] =
            arena_printf(arena, "0:%" PRId64 ".%06" PRId64, seconds + microseconds / 1000000,
                         microseconds % 1000000);
    if (known(code) || known(signal))
        row->values[SACCT_EXIT_CODE] =
            arena_printf(arena, "%" PRId64 ":%" PRId64, known_or(code, 0), known_or(signal, 0));
}

/* The tasks that wait are a list, or in some releases a bit mask such as 0x3FC. */
static const char *waiting_tasks(struct arena *arena, const char *tasks)
{
    static const char digits[] = "0123456789abcdef";
    size_t bits = text_starts(tasks, "0x") ? 4 * strlen(tasks + 2) : 0, first = 0;
    struct buffer list = {0};
    bool in_range = false;

    if (!bits)
        return tasks;
    for (size_t bit = 0; bit <= bits; bit++) {
        const char *digit =
            bit < bits ? strchr(digits, tolower((unsigned char)tasks[1 + bits / 4 - bit / 4]))
                       : NULL;
        bool is_set = digit && (digit - digits) >> bit % 4 & 1;

        if (in_range && !is_set) {
            buffer_separate(&list, ",");
            buffer_printf(&list, first == bit - 1 ? "%zu" : "%zu-%zu", first, bit - 1);
        }
        first = is_set && !in_range ? bit : first;
        in_range = is_set;
    }
    return buffer_finish(&list, arena);
}

static const char *id_of(struct arena *arena, const json_t *job)
{
    int64_t array = number_at(job, "array.job_id"), task = number_at(job, "array.task_id");
    int64_t group = number_at(job, "het.job_id"), offset = number_at(job, "het.job_offset");
    const char *tasks = text_at(arena, job, "array.task");

    if (array > 0 && tasks && *tasks)
        return arena_printf(arena, "%" PRId64 "_[%s]", array, waiting_tasks(arena, tasks));
    if (array > 0 && known(task))
        return arena_printf(arena, "%" PRId64 "_%" PRId64, array, task);
    if (group > 0 && known(offset))
        return arena_printf(arena, "%" PRId64 "+%" PRId64, group, offset);
    return known(number_at(job, "job_id")) ? decimal_at(arena, job, "job_id") : "";
}

static struct sacct_row job_row(struct arena *arena, const json_t *job)
{
    static const struct {
        enum sacct_field field;
        const char *(*read)(struct arena *, const json_t *, const char *);
        const char *path;
    } places[] = {
        {SACCT_RAW_ID, decimal_at, "job_id"},
        {SACCT_CLUSTER, text_at, "cluster"},
        {SACCT_NAME, text_at, "name"},
        {SACCT_USER, text_at, "user"},
        {SACCT_USER, text_at, "association.user"},
        {SACCT_ACCOUNT, text_at, "account"},
        {SACCT_PARTITION, text_at, "partition"},
        {SACCT_QOS, text_at, "qos"},
        {SACCT_STATE, state_at, "state.current"},
        {SACCT_SUBMIT, decimal_at, "time.submission"},
        {SACCT_ELIGIBLE, decimal_at, "time.eligible"},
        {SACCT_START, decimal_at, "time.start"},
        {SACCT_END, decimal_at, "time.end"},
        {SACCT_TIME_LIMIT_RAW, decimal_at, "time.limit"},
        {SACCT_NODE_LIST, text_at, "nodes"},
        {SACCT_NODES, decimal_at, "allocation_nodes"},
        {SACCT_REQ_CPUS, decimal_at, "required.CPUs"},
        {SACCT_REQ_TRES, resources_at, "tres.requested"},
        {SACCT_ALLOC_TRES, resources_at, "tres.allocated"},
        {SACCT_CONSTRAINTS, text_at, "constraints"},
        {SACCT_ADMIN_COMMENT, text_at, "comment.administrator"},
        {SACCT_SUBMIT_LINE, text_at, "submit_line"},
    };
    struct sacct_row row = {.values[SACCT_ID] = id_of(arena, job)};
    const char *energy;

    for (size_t i = 0; i < ARRAY_LEN(places); i++) {
        if (!row.values[places[i].field])
            row.values[places[i].field] = places[i].read(arena, job, places[i].path);
    }
    read_shared(arena, job, &row);
    energy = row.values[SACCT_ALLOC_TRES] ? strstr(row.values[SACCT_ALLOC_TRES], "energy=") : NULL;
    if (energy)
        row.values[SACCT_ENERGY_RAW] = arena_strndup(arena, energy + strlen("energy="),
                                                     strcspn(energy + strlen("energy="), ","));
    return row;
}

/* "batch", 0, "12.batch" or {"step_id": "batch"}, by release. */
static const char *step_name(struct arena *arena, const json_t *step)
{
    const char *path = value_at(step, "step.id.step_id") ? "step.id.step_id" : "step.id";
    const char *name = text_at(arena, step, path);

    if (!name)
        name = decimal_at(arena, step, path);
    if (!name)
        return "";
    return strchr(name, '.') ? strchr(name, '.') + 1 : name;
}

/* What the JSON calls "requested" is TRESUsageIn. */
static struct sacct_row step_row(struct arena *arena, const char *job_id, const json_t *step)
{
    struct sacct_row row = {{
        [SACCT_ID] = arena_printf(arena, "%s.%s", job_id, step_name(arena, step)),
        [SACCT_NAME] = text_at(arena, step, "step.name"),
        [SACCT_STATE] = text_at(arena, step, "state"),
        [SACCT_START] = decimal_at(arena, step, "time.start"),
        [SACCT_END] = decimal_at(arena, step, "time.end"),
        [SACCT_NODE_LIST] = text_at(arena, step, "nodes.range"),
        [SACCT_NODES] = decimal_at(arena, step, "nodes.count"),
        [SACCT_TASKS] = decimal_at(arena, step, "tasks.count"),
        [SACCT_USAGE_TOTAL] = resources_at(arena, step, "tres.requested.total"),
        [SACCT_USAGE_MAX] = resources_at(arena, step, "tres.requested.max"),
        [SACCT_ENERGY_RAW] = decimal_at(arena, step, "statistics.energy.consumed"),
    }};

    read_shared(arena, step, &row);
    return row;
}

static int take_job(void *context, const struct json_item *item, struct error *err)
{
    struct reader *reader = context;
    const json_t *steps = json_object_get(item->value, "steps"), *step;
    struct sacct_row row;
    const char *id;
    size_t i;

    if (!item->value)
        return reader->sink->reject(reader->sink, item->line, item->text, item->fault, err);
    row = job_row(sacct_jobs_arena(reader->jobs), item->value);
    id = row.values[SACCT_ID];
    if (sacct_jobs_add(reader->jobs, &row, item->line, item->text, err) < 0)
        return -1;
    json_array_foreach (*id ? steps : NULL, i, step) {
        row = step_row(sacct_jobs_arena(reader->jobs), id, step);
        if (sacct_jobs_add(reader->jobs, &row, item->line, "", err) < 0)
            return -1;
    }
    return 0;
}

/* It is in "meta", which stands before the jobs or after them; only the sample is searched. */
static const char *release_in(struct arena *arena, const char *sample)
{
    static const char key[] = "\"release\"";
    const char *value = strstr(sample, key);

    if (!value)
        return NULL;
    value += strlen(key);
    value += strspn(value, " \t\r\n:\"");
    return isdigit((unsigned char)*value)
               ? arena_strndup(arena, value, strspn(value, "0123456789."))
               : NULL;
}

int sacct_read_json(struct input *input, const struct reading *reading, struct run_sink *sink,
                    struct error *err)
{
    struct reader reader = {sink};
    struct reading of_release = *reading;
    struct arena *arena;
    const char *sample;
    size_t length;
    int rc;

    if (input_peek(input, SAMPLE_BYTES, &sample, &length, err) < 0)
        return -1;
    if (sample[strspn(sample, " \t\r\n")] != '{' || !strstr(sample, "\"jobs\"") ||
        strstr(sample, "\"generated_at\""))
        return 0;
    if (strstr(sample, "\"job_state\""))
        return error_set(err,
                         "it is the JSON of squeue or scontrol; live views read that with --from");
    arena = arena_create();
    of_release.release = release_in(arena, sample);
    reader.jobs = sacct_jobs_create(arena, &of_release, sink);
    rc = json_items_read(input, "jobs", take_job, &reader, err) < 0 ||
                 sacct_jobs_finish(reader.jobs, err) < 0
             ? -1
             : 1;
    arena_destroy(arena);
    return rc;
}
