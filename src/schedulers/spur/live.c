#include "schedulers/spur/live.h"

#include "base/text.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/show.h"
#include "schedulers/slurm/tres.h"
#include "schedulers/slurm/values.h"

#include <string.h>

#define UTC "Z"

/* "gpu:mi300x:2/node" names a type; "gpu:2/node" and "gpu:[3,2]/node" do not. */
static const char *type_in(struct arena *arena, const char *request)
{
    const char *type = text_after(request, "gpu:"), *end = type ? strrchr(type, ':') : NULL;

    return end ? arena_strndup(arena, type, (size_t)(end - type)) : NULL;
}

static void read_resources(struct spur_live *live, struct show_record *record, struct job *job)
{
    static const char *const request_keys[] = {"TresPerJob", "TresPerNode", "TresPerTask"};
    struct arena *arena = live->arena;
    int64_t gpus = show_count(arena, record, "ReqGPUs");
    const char *request = NULL;
    struct tres tres = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    gpu_set types = {0};

    if (tres_parse(arena, scontrol_word(arena, record->text, "ReqTRES"), &tres) < 0)
        record->invalid_key = "ReqTRES";
    if (gpus > INT32_MAX)
        record->invalid_key = "ReqGPUs";
    for (size_t i = 0; i < ARRAY_LEN(request_keys) && !request; i++)
        request = scontrol_word(arena, record->text, request_keys[i]);
    job->nodes = show_count(arena, record, "NumNodes");
    job->cpus = known_or(tres.cpus, known_product(show_count(arena, record, "NumTasks"),
                                                  show_count(arena, record, "CPUs/Task")));
    job->mem_bytes = tres.mem_bytes;
    live->tells_gpus |= known(gpus);
    gpus = known_or(gpus, known_or(tres.gpus, request ? UNKNOWN : 0));
    gpu_set_add(arena, &types, type_in(arena, request), gpus);
    job_set_gpus(arena, job, gpus, types);
    *map_place(arena, &live->gpu_requests, job->id) = (void *)request;
}

static void read_description(struct spur_live *live, struct show_record *record, struct job *job)
{
    struct arena *arena = live->arena;
    const char *text = record->text, *exclusive = scontrol_word(arena, text, "Exclusive");

    job->id = job->source_id = scontrol_word(arena, text, "JobId");
    job->user = scontrol_word(arena, text, "UserId");
    job->account = scontrol_word(arena, text, "Account");
    job->partition = scontrol_word(arena, text, "Partition");
    job->qos = scontrol_word(arena, text, "QOS");
    job->kind = text_equal(scontrol_word(arena, text, "BatchFlag"), "0") ? "interactive" : "batch";
    job_set_state(job, scontrol_word(arena, text, "JobState"));
    job->reason = show_phrase(arena, record, "Reason", " Dependency=");
    job->dependency = scontrol_word(arena, text, "Dependency");
    job->node_list = scontrol_word(arena, text, "NodeList");
    job->required_nodes = scontrol_word(arena, text, "ReqNodeList");
    job->reservation = scontrol_word(arena, text, "Reservation");
    job->constraints = scontrol_word(arena, text, "Features");
    job->exclusive = text_equal(exclusive, "1");
    job->submit_time = show_time(arena, record, "SubmitTime", UTC);
    job->start_time = show_time(arena, record, "StartTime", UTC);
    job->end_time = show_time(arena, record, "EndTime", UTC);
    job->time_limit_s = show_duration(arena, record, "TimeLimit");
    live->tells_exclusive |= exclusive != NULL;
    live->tells_gpus |= exclusive != NULL;
}

/* Paths and commands, which may imitate any key, stand between the keys and the last line. */
static int read_job(struct spur_live *live, struct show_record *record, struct error *err)
{
    const char *name = show_take_name(live->arena, record);
    char *last_line = name ? strstr(record->text, "\n   ExitCode=") : NULL;
    char *free_text = strstr(record->text, "\n   WorkDir=");
    struct job *job;

    if (!last_line || !strstr(record->text, " JobState="))
        return show_cut_off(record, err);
    job = snapshot_add_job(live->arena, live->snapshot);
    job->name = name;
    slurm_count(scontrol_word(live->arena, last_line, "Priority"), &job->priority);
    if (free_text)
        *free_text = '\0';
    read_description(live, record, job);
    read_resources(live, record, job);
    return show_check(live->arena, record, err);
}

static int set_gpus(struct arena *arena, struct node *node, const char *text)
{
    struct gres gres;

    if (gres_parse(arena, text, &gres) < 0)
        return -1;
    node_set_gpus(arena, node, gres.gpus, NULL);
    return 0;
}

static int read_node(struct spur_live *live, struct show_record *record, struct error *err)
{
    struct arena *arena = live->arena;
    struct show_record figures = {strstr(record->text, "\n   CPUTot="), record->line, NULL};
    const char *state = scontrol_word(arena, record->text, "State");
    const char *partitions = strstr(record->text, "\n   Partitions=");
    struct node *node;

    if (!figures.text || !strstr(figures.text, "\n   CpuLoad="))
        return show_cut_off(record, err);
    node = snapshot_add_node(arena, live->snapshot);
    node->name =
        arena_strndup(arena, record->text, strcspn(record->text, " \n")) + strlen("NodeName=");
    node_set_state(arena, node, state ? state : "UNKNOWN");
    node->reason = show_phrase(arena, record, "Reason", NULL);
    node->partitions = partitions ? scontrol_word(arena, partitions, "Partitions") : NULL;
    node->reservation = scontrol_word(arena, figures.text, "ActiveReservation");
    node->reserved |= node->reservation != NULL;
    node->cpus = show_count(arena, &figures, "CPUTot");
    node->cpus_held = show_count(arena, &figures, "CPUAlloc");
    node->mem_bytes = show_mebibytes(arena, &figures, "RealMemory");
    if (set_gpus(arena, node, scontrol_word(arena, figures.text, "Gres")) < 0)
        figures.invalid_key = "Gres";
    return show_check(arena, &figures, err);
}

int spur_read_records(struct spur_live *live, char *text, struct error *err)
{
    show_records records = show_split(live->arena, text);

    if (!records.count && *text_trim(text))
        return error_set(err, "not what was asked for: '%.*s'", (int)strnlen(text, 60), text);
    VECTOR_EACH (record, records) {
        bool is_job = show_is_job(record);

        if ((is_job ? read_job(live, record, err) : read_node(live, record, err)) < 0)
            return -1;
        live->snapshot->parts |= is_job ? SNAPSHOT_JOBS : SNAPSHOT_NODES;
    }
    return 0;
}

size_t spur_cut_row(char *row, char **fields, size_t most)
{
    return text_cut(row, row[strcspn(row, "| ")] == '|' ? '|' : ' ', fields, most);
}

int spur_read_node_rows(struct spur_live *live, char *text, struct error *err)
{
    enum { NAME, PARTITION, STATE, CPUS, MEMORY, GRES, FIELDS };
    struct arena *arena = live->arena;
    struct map partitions = {0};
    size_t number = 0;

    for (char *row, *fields[FIELDS]; (row = strsep(&text, "\n")) && (text || *row);) {
        struct node node;
        void **list;

        number++;
        node_init(&node);
        if (!text || spur_cut_row(row, fields, FIELDS) != FIELDS ||
            slurm_count(fields[CPUS], &node.cpus) < 0 ||
            bytes_parse(fields[MEMORY], MIB, &node.mem_bytes) < 0 ||
            set_gpus(arena, &node, fields[GRES]) < 0)
            return error_set(err, "sinfo line %zu is cut off or not what was asked for", number);
        node.name = fields[NAME];
        node_set_state(arena, &node, fields[STATE]);
        list = map_place(arena, &partitions, node.name);
        if (!*list)
            *snapshot_add_node(arena, live->snapshot) = node;
        *list = *list ? arena_printf(arena, "%s,%s", (char *)*list, fields[PARTITION])
                      : fields[PARTITION];
    }
    VECTOR_EACH (node, live->snapshot->nodes)
        node->partitions = map_get(&partitions, node->name);
    return 0;
}

void spur_read_job_rows(struct spur_live *live, char *text)
{
    enum { ID, TIME_LIMIT = 10, RESERVATION = 13, REST, FIELDS };
    struct map by_id = {0};

    VECTOR_EACH (job, live->snapshot->jobs)
        *map_place(live->arena, &by_id, job->id) = job;
    for (char *row, *fields[FIELDS]; (row = strsep(&text, "\n"));) {
        struct job *job =
            spur_cut_row(row, fields, FIELDS) >= FIELDS ? map_get(&by_id, fields[ID]) : NULL;

        if (!job)
            continue;
        slurm_duration(fields[TIME_LIMIT], MINUTE_S, &job->time_limit_s);
        job->reservation = slurm_text(fields[RESERVATION]);
        if (job->phase == JOB_HOLDING)
            job->end_time = known_sum(job->start_time, job->time_limit_s);
    }
}

void spur_read_reservations(struct spur_live *live, const char *text)
{
    struct snapshot *snapshot = live->snapshot;
    char *lines = arena_strdup(live->arena, text);

    /* With a record on each line, it reads as Slurm's does. */
    for (char *at = lines; (at = strstr(at, "\n "));)
        *at = ' ';
    scontrol_read_reservations(live->arena, lines, snapshot);
    if (strstr(lines, " State="))
        return;
    VECTOR_EACH (reservation, snapshot->reservations)
        reservation->active =
            reservation->start_time <= snapshot->time && snapshot->time < reservation->end_time;
}
