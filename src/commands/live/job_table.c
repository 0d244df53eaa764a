#include "commands/live/job_table.h"

#include "base/text.h"
#include "document/on_screen.h"

#include <string.h>
#include <sys/param.h>

/* Longer text than this would crowd the other columns out of a terminal. */
enum { LONGEST_WORD = 32 };

static const struct column columns[] = {
    {"id", COLUMN_TEXT, 0, "the job's id, as its owner knows it"},
    {"user", COLUMN_TEXT, 0, "its owner"},
    {"account", COLUMN_TEXT, COLUMN_MINOR | COLUMN_OPTIONAL, "the account that it is charged to"},
    {"kind", COLUMN_TEXT, COLUMN_MINOR, "batch, interactive, or the scheduler's type of task"},
    {"name", COLUMN_TEXT, COLUMN_LOOSE, "its name"},
    {"state", COLUMN_TEXT, 0, "its state, in Slurm's words"},
    {"gpus", COLUMN_COUNT, 0, "GPUs held, or asked for by each task while it waits"},
    {"gpu_type", COLUMN_TEXT, COLUMN_OPTIONAL, "their type; with counts if there are several"},
    {"cpus", COLUMN_COUNT, COLUMN_MINOR, "CPUs held or asked for"},
    {"nodes", COLUMN_COUNT, COLUMN_MINOR, "nodes held or asked for"},
    {"partition", COLUMN_TEXT, COLUMN_MINOR | COLUMN_OPTIONAL, "its partition or pool"},
    {"qos", COLUMN_TEXT, COLUMN_MINOR | COLUMN_OPTIONAL, "its quality of service"},
    {"reason", COLUMN_TEXT, COLUMN_OPTIONAL, "why it waits, in the scheduler's words"},
    {"node_list", COLUMN_TEXT, COLUMN_MINOR | COLUMN_OPTIONAL, "the nodes that it holds"},
    {"elapsed_s", COLUMN_SECONDS, COLUMN_MINOR | COLUMN_OPTIONAL, "how long it has run"},
    {"mig_slices", COLUMN_COUNT, COLUMN_MINOR | COLUMN_OPTIONAL,
     "how many of its GPUs are MIG slices"},
    {"shards", COLUMN_COUNT, COLUMN_OPTIONAL, "shares of a GPU, which gpus does not count"},
    {"cpu_slots", COLUMN_COUNT, COLUMN_OPTIONAL, "slots that are not GPUs"},
    {"gpus_awaited", COLUMN_COUNT, COLUMN_MINOR | COLUMN_OPTIONAL,
     "GPUs that it still waits for, though a part of it runs"},
    {"tasks", COLUMN_COUNT, COLUMN_DETAIL, "array tasks that the row stands for"},
    {"mem_bytes", COLUMN_BYTES, COLUMN_DETAIL, "memory held or asked for"},
    {"submit_time", COLUMN_TIME, COLUMN_DETAIL, "when it was submitted"},
    {"time_limit_s", COLUMN_SECONDS, COLUMN_DETAIL, "its time limit"},
    {"time_left_s", COLUMN_SECONDS, COLUMN_MINOR | COLUMN_OPTIONAL, "how much longer it may run"},
};

static int compare_holders(const void *left, const void *right)
{
    const struct job *a = *(const struct job *const *)left, *b = *(const struct job *const *)right;
    int order = integer_compare(b->gpus, a->gpus);

    if (!order)
        order = text_compare(a->user, b->user);
    return order ? order : text_compare(a->id, b->id);
}

static void add_row(struct table *table, const struct job *job, int64_t now)
{
    bool runs = job->phase == JOB_HOLDING && known(job->start_time) && job->start_time <= now;
    int64_t end_time = known(job->time_limit_s)
                           ? known_or(job->end_time, known_sum(job->start_time, job->time_limit_s))
                           : UNKNOWN;

    table_put_text(table, job->id);
    table_put_text(table, job->user);
    table_put_text(table, job->account);
    table_put_text(table, job->kind);
    table_put_text(table, job->name);
    table_put_text(table, job->state);
    table_put_integer(table, job->gpus);
    table_put_text(table, gpu_set_label(table->arena, &job->gpu_types));
    table_put_integer(table, job->cpus);
    table_put_integer(table, job->nodes);
    table_put_text(table, job->partition);
    table_put_text(table, job->qos);
    table_put_text(table, job->reason);
    table_put_text(table, job->node_list);
    table_put_integer(table, runs ? now - job->start_time : UNKNOWN);
    table_put_integer(table, known(job->gpus) ? gpu_set_mig_slices(&job->gpu_types) : UNKNOWN);
    table_put_integer(table, job->shards);
    table_put_integer(table, job->cpu_slots);
    table_put_integer(table, job->gpus_awaited);
    table_put_integer(table, job->tasks);
    table_put_integer(table, job->mem_bytes);
    table_put_integer(table, job->submit_time);
    table_put_integer(table, job->time_limit_s);
    table_put_integer(table, runs && known(end_time) ? MAX(end_time - now, 0) : UNKNOWN);
}

static unsigned *flags_of(struct table *table, const char *column)
{
    return &table->columns[table_find_column(table, column)].flags;
}

/* Makes room for what matters where ids are UUIDs, kinds are many, or reasons are sentences. */
static void suit_columns(struct table *table, const job_list *jobs)
{
    bool has_uuids = false, has_task_types = false, has_sentences = false, has_long_types = false;

    VECTOR_EACH (item, *jobs) {
        const struct job *job = *item;

        has_uuids |= job->id && strlen(job->id) > LONGEST_WORD && !strchr(job->id, '[');
        has_task_types |= job->kind && !text_in_list("batch,interactive", job->kind);
        has_sentences |= job->reason && strlen(job->reason) > LONGEST_WORD;
        VECTOR_EACH (entry, job->gpu_types)
            has_long_types |= entry->type && strchr(entry->type, ' ');
    }
    if (has_uuids)
        *flags_of(table, "id") |= COLUMN_LOOSE;
    if (has_task_types)
        *flags_of(table, "kind") &= ~(unsigned)COLUMN_MINOR;
    if (has_sentences)
        *flags_of(table, "reason") |= COLUMN_PROSE;
    if (has_long_types && (has_uuids || has_sentences))
        *flags_of(table, "gpu_type") |= COLUMN_MINOR;
}

struct table *job_table_add(struct document *doc, const char *name, const job_list *jobs,
                            int64_t now)
{
    struct table *table = DOCUMENT_TABLE(doc, name, columns);
    job_list holders = {0};

    suit_columns(table, jobs);
    VECTOR_EACH (job, *jobs) {
        if ((*job)->phase == JOB_HOLDING)
            *VECTOR_PUSH(doc->arena, holders) = *job;
    }
    VECTOR_SORT(holders, compare_holders);
    VECTOR_EACH (job, holders)
        add_row(table, *job, now);
    VECTOR_EACH (job, *jobs) {
        if ((*job)->phase != JOB_HOLDING)
            add_row(table, *job, now);
    }
    return table;
}

struct table *job_table_fit_screen(struct table *table, const struct filter *filter)
{
    bool of_one = filter->user && !strchr(filter->user, ',');
    bool kind_matters = !(*flags_of(table, "kind") & COLUMN_MINOR);
    struct table *shown = table_on_screen(
        table, arena_printf(table->arena,
                            "id,%sname,%sstate,gpus,idle_gpus,gpu_now_pct?,gpu_type?,shards,cpu_"
                            "slots,elapsed_s,time_left_s%s,reason,"
                            "gpus_awaited?,cpus?,partition?,account?,qos?,%smig_slices?",
                            of_one ? "" : "user,", kind_matters ? "kind," : "", of_one ? "" : "?",
                            kind_matters ? "" : "kind?,"));
    struct column *place = &shown->columns[table_column(shown, "reason")];

    for (size_t row = 0; row < table_rows(shown); row++) {
        if (table_text(table, row, "node_list"))
            table_set_text(shown, row, "reason", table_text(table, row, "node_list"));
    }
    place->name = "nodes_or_reason";
    return shown;
}
