#include "commands/live/use_columns.h"

#include "base/text.h"

#include <math.h>
#include <strings.h>

#define IDLE_COLUMN                                                                      \
    {                                                                                    \
        "idle_gpus", COLUMN_COUNT, COLUMN_OPTIONAL, "GPUs held that have long been idle" \
    }
#define BUSY_COLUMN                                                     \
    {                                                                   \
        "busy_gpus", COLUMN_COUNT, COLUMN_DETAIL, "GPUs held that work" \
    }
#define MEASURED_COLUMN                                                                     \
    {                                                                                       \
        "measured_gpus", COLUMN_COUNT, COLUMN_DETAIL, "GPUs held that have a fresh reading" \
    }

static const struct column job_columns[] = {
    {"gpu_now_pct", COLUMN_PERCENT, 0, "GPU utilisation at the last reading"},
    IDLE_COLUMN,
    {"gpu_pct", COLUMN_PERCENT, COLUMN_DETAIL, "mean GPU utilisation so far"},
    BUSY_COLUMN,
    MEASURED_COLUMN,
};

static const struct column sum_columns[] = {
    {"gpu_now_pct", COLUMN_PERCENT, 0, "utilisation of the measured GPUs at their last reading"},
    IDLE_COLUMN,
    BUSY_COLUMN,
    MEASURED_COLUMN,
};

static const struct column own_column = {"own_idle_gpus", COLUMN_COUNT, COLUMN_DETAIL,
                                         "how many of the idle ones are the caller's"};
static const struct column node_column = {"name", COLUMN_TEXT, 0, "the node's name"};

struct gpu_sums {
    int64_t measured, busy, idle, own_idle;
    double now_pct;
};

static void add_reading(struct gpu_sums *sums, const struct job_use *job, size_t index,
                        const char *caller)
{
    const struct live_gpu *gpu = &job->readings.gpus.items[index];
    enum gpu_state state = job->activity.verdicts[index].state;

    if (state == GPU_UNKNOWN)
        return;
    sums->measured += gpu->count;
    sums->now_pct += gpu->now_pct * (double)gpu->count;
    sums->busy += state == GPU_BUSY ? gpu->count : 0;
    sums->idle += state == GPU_IDLE ? gpu->count : 0;
    sums->own_idle += state == GPU_IDLE && text_equal(job->job->user, caller) ? gpu->count : 0;
}

static void put_sums(struct table *table, const struct gpu_sums *sums)
{
    table_put_real(table, sums->measured ? sums->now_pct / (double)sums->measured : NAN);
    table_put_integer(table, sums->measured ? sums->idle : UNKNOWN);
    table_put_integer(table, sums->measured ? sums->busy : UNKNOWN);
    table_put_integer(table, sums->measured);
}

static unsigned *flags_of(struct table *table, const char *column)
{
    return &table->columns[table_column(table, column)].flags;
}

/* An optional column would be hidden when all is 0, which is what people most want to see. */
static void widen(struct table *table, struct table *more)
{
    if (!table_rows(more) || isnan(table_sum(more, "gpu_now_pct")))
        *flags_of(more, "gpu_now_pct") |= COLUMN_DETAIL;
    table_widen(table, more);
}

void use_columns_add_to_jobs(struct table *table, const struct queue_use *use)
{
    struct table *more = table_create(table->arena, "use", job_columns, ARRAY_LEN(job_columns));
    const struct activity none = {NULL, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, NAN, NAN};
    size_t id = table_column(table, "id");

    for (size_t row = 0; row < table_rows(table); row++) {
        const struct job_use *job = queue_use_of(use, table_cell(table, row, id).text);
        const struct activity *activity = job ? &job->activity : &none;

        table_put_real(more, activity->now_pct);
        table_put_integer(more, activity->idle_gpus);
        table_put_real(more, activity->mean_pct);
        table_put_integer(more, activity->busy_gpus);
        table_put_integer(more, activity->measured_gpus);
        if (isnan(activity->now_pct) && !isnan(activity->mean_pct))
            *flags_of(more, "gpu_pct") = 0;
    }
    widen(table, more);
}

/* A mean over some of the GPUs is shown with their number. */
static void show_cover(struct table *more, const struct gpu_sums *sums, int64_t held)
{
    if (sums->measured && sums->measured < held)
        *flags_of(more, "measured_gpus") = COLUMN_MINOR;
}

void use_columns_add_to_holders(struct table *table, const holding_list *holdings,
                                const struct queue_use *use)
{
    struct table *more = table_create(table->arena, "use", sum_columns, ARRAY_LEN(sum_columns));

    VECTOR_EACH (holding, *holdings) {
        struct gpu_sums sums = {0};

        VECTOR_EACH (item, holding->jobs) {
            const struct job_use *job =
                (*item)->phase == JOB_HOLDING ? queue_use_of(use, (*item)->id) : NULL;
            bool counts_whole = job;

            /* Of a job with several types, a holding may have only some; readings name none. */
            for (size_t i = 0; job && (*item)->gpu_types.count > 1 && i < (*item)->gpu_types.count;
                 i++)
                counts_whole &=
                    gpu_set_count(&holding->gpu_types, (*item)->gpu_types.items[i].type) > 0;
            for (size_t i = 0; counts_whole && i < job->readings.gpus.count; i++)
                add_reading(&sums, job, i, NULL);
        }
        put_sums(more, &sums);
        show_cover(more, &sums, holding->gpus);
    }
    widen(table, more);
}

/* The scheduler's name for the node of a reading, or NULL. */
static const char *node_of(const struct job *job, const struct live_gpu *gpu)
{
    size_t length = gpu->node ? strcspn(gpu->node, ".") : 0;

    VECTOR_EACH (name, job->node_names) {
        if (job->node_names.count == 1 ||
            (length && strcspn(*name, ".") == length && strncasecmp(*name, gpu->node, length) == 0))
            return *name;
    }
    return NULL;
}

static struct map sums_by_node(struct arena *arena, const struct queue_use *use, const char *caller)
{
    struct map nodes = {0};

    VECTOR_EACH (job, use->jobs) {
        for (size_t i = 0; i < job->readings.gpus.count; i++) {
            void **sums = map_place(arena, &nodes, node_of(job->job, &job->readings.gpus.items[i]));

            *sums = *sums ? *sums : ARENA_NEW(arena, struct gpu_sums);
            add_reading(*sums, job, i, caller);
        }
    }
    return nodes;
}

static void add_to_nodes(struct table *table, const struct map *nodes)
{
    struct table *more = table_create(table->arena, "use", sum_columns, ARRAY_LEN(sum_columns));
    struct table *own = table_create(table->arena, "own", &own_column, 1);
    bool tells_held = table_find_column(table, "gpus_held") >= 0;

    for (size_t row = 0; row < table_rows(table); row++) {
        const struct gpu_sums *found = map_get(nodes, table_text(table, row, "name"));
        const struct gpu_sums sums = found ? *found : (struct gpu_sums){0};

        put_sums(more, &sums);
        table_put_integer(own, sums.measured ? sums.own_idle : UNKNOWN);
        if (tells_held)
            show_cover(more, &sums, table_integer(table, row, "gpus_held"));
    }
    widen(table, more);
    table_widen(table, own);
}

void use_columns_add_to_nodes(struct table *table, const struct queue_use *use, const char *caller)
{
    struct map nodes = sums_by_node(table->arena, use, caller);

    add_to_nodes(table, &nodes);
}

void use_table_add(struct document *doc, const struct snapshot *snapshot,
                   const struct queue_use *use, const char *caller)
{
    struct table *table = table_create(doc->arena, "node_use", &node_column, 1);
    struct map nodes = sums_by_node(doc->arena, use, caller);

    VECTOR_EACH (node, snapshot->nodes) {
        const struct gpu_sums *sums = map_get(&nodes, node->name);

        if (sums && sums->measured)
            table_put_text(table, node->name);
    }
    add_to_nodes(table, &nodes);
    table->detail = true;
    table->when_empty = "No node has readings of its GPUs.";
    document_add_table(doc, table);
}

void use_summary_add(struct document *doc, const struct queue_use *use)
{
    int64_t idle = 0;

    VECTOR_EACH (job, use->jobs)
        idle += known_or(job->activity.idle_gpus, 0);
    if (idle)
        document_text(doc, "%s %s been idle for %s or more; see 'muster waste --now'.",
                      count_of(doc->arena, idle, "held GPU"), idle == 1 ? "has" : "have",
                      duration_format(doc->arena, use->idle_after_s));
}
