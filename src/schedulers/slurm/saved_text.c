/* scontrol show job and show node. */
#include "base/text.h"
#include "schedulers/slurm/saved.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/show.h"
#include "schedulers/slurm/values.h"

#include <string.h>

/* "" for a key that is there without a value. */
static const char *value_of(struct arena *arena, const char *text, const char *key)
{
    const char *word = scontrol_word(arena, text, key);

    return word || !strstr(text, arena_printf(arena, " %s=", key)) ? word : "";
}

/* These keys come after the comments and the paths, which may imitate them. */
static const char *last_word(struct arena *arena, const char *text, const char *key)
{
    const char *last = NULL;

    for (const char *at = text; (at = strstr(at + 1, key));)
        last = at[-1] == ' ' ? at : last;
    return last ? scontrol_word(arena, last, key) : NULL;
}

static void read_identity(struct arena *arena, struct show_record *record, struct job *job)
{
    const char *text = record->text, *user = scontrol_word(arena, text, "UserId");
    const char *array = scontrol_word(arena, text, "ArrayJobId");
    const char *tasks = scontrol_word(arena, text, "ArrayTaskId");
    const char *leader = scontrol_word(arena, text, "HetJobId");
    const char *offset = scontrol_word(arena, text, "HetJobOffset");

    job->id = job->source_id = scontrol_word(arena, text, "JobId");
    job->user = user ? arena_strndup(arena, user, strcspn(user, "(")) : NULL;
    job_set_state(job, scontrol_word(arena, text, "JobState"));
    if (array && tasks && saved_set_array_id(arena, job, array, tasks) < 0)
        record->invalid_key = "ArrayTaskId";
    if (leader && offset)
        job->id = arena_printf(arena, "%s+%s", leader, offset);
}

/* The key follows OverSubscribe; anywhere else it is a part of a command or a comment. */
static const char *exclusive_of(struct arena *arena, const char *text)
{
    const char *at = strstr(text, " OverSubscribe=");

    at = at ? strchr(at + 1, ' ') : NULL;
    return text_starts(at, " Exclusive=") ? scontrol_word(arena, at, "Exclusive") : NULL;
}

static void read_description(struct arena *arena, struct show_record *record, struct job *job)
{
    const char *text = record->text, *sharing = scontrol_word(arena, text, "OverSubscribe");

    job->account = scontrol_word(arena, text, "Account");
    job->qos = scontrol_word(arena, text, "QOS");
    job->partition = scontrol_word(arena, text, "Partition");
    job->kind = text_equal(scontrol_word(arena, text, "BatchFlag"), "0") ? "interactive" : "batch";
    job->reason = strstr(text, " Dependency=")
                      ? show_phrase(arena, record, "Reason", " Dependency=")
                      : scontrol_word(arena, text, "Reason");
    job->dependency = scontrol_word(arena, text, "Dependency");
    job->node_list = scontrol_word(arena, text, "NodeList");
    job->required_nodes = scontrol_word(arena, text, "ReqNodeList");
    job->reservation = scontrol_word(arena, text, "Reservation");
    job->constraints = scontrol_word(arena, text, "Features");
    job->planned_nodes = scontrol_word(arena, text, "SchedNodeList");
    job->exclusive = slurm_is_exclusive(exclusive_of(arena, text), sharing);
    job->nodes = show_count(arena, record, "NumNodes");
    job->cpus = show_count(arena, record, "NumCPUs");
    job->priority = show_count(arena, record, "Priority");
    job->submit_time = show_time(arena, record, "SubmitTime", "");
    job->start_time = show_time(arena, record, "StartTime", "");
    job->end_time = show_time(arena, record, "EndTime", "");
    job->time_limit_s = show_duration(arena, record, "TimeLimit");
}

static int read_job(struct arena *arena, struct show_record *record, struct job *job,
                    struct error *err)
{
    const char *text = record->text, *invalid;
    struct saved_resources resources;

    job->name = show_take_name(arena, record);
    if (!strstr(text, " JobState="))
        return show_cut_off(record, err);
    read_identity(arena, record, job);
    read_description(arena, record, job);
    resources = (struct saved_resources){
        .allocated = scontrol_word(arena, text, "AllocTRES"),
        .requested = value_of(arena, text, strstr(text, " ReqTRES=") ? "ReqTRES" : "TRES"),
        .per_job = last_word(arena, text, "TresPerJob"),
        .per_node = last_word(arena, text, "TresPerNode"),
        .per_task = last_word(arena, text, "TresPerTask"),
        .per_socket = last_word(arena, text, "TresPerSocket"),
        .detail = scontrol_word(arena, text, "JOB_GRES"),
        .tasks = show_count(arena, record, "NumTasks"),
    };
    invalid = saved_set_resources(arena, &resources, job);
    if (invalid)
        return error_set(err, "line %zu: invalid resources '%.80s'", record->line, invalid);
    return show_check(arena, record, err);
}

/* "ECC errors [root@2026-03-01T09:29:48]", which on one line other keys may follow. */
static const char *reason_of(struct arena *arena, const struct show_record *record)
{
    char *reason = arena_strdup(arena, show_phrase(arena, record, "Reason", " Comment="));

    for (char *at = reason; at && (at = strstr(at, " [")); at++) {
        if (at[1 + strcspn(at + 1, "@] ")] == '@') {
            *at = '\0';
            break;
        }
    }
    return reason;
}

static int read_node(struct arena *arena, struct show_record *record, struct node *node,
                     struct error *err)
{
    const char *text = record->text, *state = scontrol_word(arena, text, "State");
    const char *tracked = scontrol_word(arena, text, "CfgTRES"), *invalid;
    bool tells_gpus = !tracked || strstr(tracked, "gres/gpu");

    node->name = scontrol_word(arena, text, "NodeName");
    if (!node->name || !state)
        return show_cut_off(record, err);
    node_set_state(arena, node, state);
    node->reason = reason_of(arena, record);
    node->partitions = scontrol_word(arena, text, "Partitions");
    node->features = scontrol_word(arena, text, "AvailableFeatures");
    node->reservation = scontrol_word(arena, text, "ReservationName");
    node->cpus =
        known_or(show_count(arena, record, "CPUEfctv"), show_count(arena, record, "CPUTot"));
    node->cpus_held = show_count(arena, record, "CPUAlloc");
    node->mem_bytes = show_mebibytes(arena, record, "RealMemory");
    node->mem_held_bytes = show_mebibytes(arena, record, "AllocMem");
    invalid = saved_set_gres(arena, node, scontrol_word(arena, text, "Gres"),
                             value_of(arena, text, "GresUsed"),
                             tells_gpus ? value_of(arena, text, "AllocTRES") : NULL);
    if (invalid)
        return error_set(err, "line %zu: invalid resources '%.80s'", record->line, invalid);
    return show_check(arena, record, err);
}

/* Every whole record has this key, and has it after those that the totals rest on. */
static bool has_late_key(const struct show_record *record)
{
    return strstr(record->text, show_is_job(record) ? " WorkDir=" : " CurrentWatts=");
}

/* One that someone has trimmed by hand passes, if its neighbour is trimmed too. */
static bool is_cut_off(const show_records *records, bool ends_in_line_break)
{
    const struct show_record *last = &records->items[records->count - 1];

    if (has_late_key(last))
        return false;
    if (records->count > 1 && show_is_job(last - 1) == show_is_job(last))
        return has_late_key(last - 1);
    return !ends_in_line_break;
}

int saved_read_text(struct arena *arena, const struct saved_file *file, struct snapshot *snapshot,
                    struct error *err)
{
    bool ends_in_line_break = text_ends(file->text, "\n");
    show_records records = show_split(arena, file->text);

    if (!records.count && strstr(file->text, "No jobs in the system"))
        snapshot->parts |= SNAPSHOT_JOBS;
    else if (!records.count)
        return error_set(err, "it has no record of a job or a node");
    if (records.count && is_cut_off(&records, ends_in_line_break))
        return show_cut_off(&records.items[records.count - 1], err);
    VECTOR_EACH (record, records) {
        bool is_job = show_is_job(record);

        if ((is_job ? read_job(arena, record, snapshot_add_job(arena, snapshot), err)
                    : read_node(arena, record, snapshot_add_node(arena, snapshot), err)) < 0)
            return -1;
        snapshot->parts |= is_job ? SNAPSHOT_JOBS : SNAPSHOT_NODES;
    }
    return 0;
}
