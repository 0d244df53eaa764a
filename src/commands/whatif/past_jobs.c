/* Turns the runs of a window into a workload. */
#include "base/text.h"
#include "commands/whatif/past.h"
#include "engine/loader.h"
#include "model/run.h"
#include "placement/features.h"
#include "replay/closures.h"

#include <math.h>
#include <strings.h>
#include <sys/param.h>

enum { MOST_JOBS = 100 * 1000 * 1000, MOST_GPU_TYPES = 1000 };

/* A row of jobs.sql. */
struct row {
    const char *user, *account, *qos, *partition, *constraints, *gpu_type, *node_list;
    int64_t nodes, cpus, mem_bytes, gpus, tasks;
    int64_t arrival, start_time, time_limit_s, throttle, array_id, elapsed_s;
    enum truth knows_arrival, has_several_types, names_no_type, roams;
    double node_share, gpu_share, cpu_share, mem_share, length_share;
    int64_t lean_limit_s;
};

static const struct field row_fields[] = {
    FIELD(row, user, TEXT),
    FIELD(row, account, TEXT),
    FIELD(row, qos, TEXT),
    FIELD(row, partition, TEXT),
    FIELD(row, constraints, TEXT),
    FIELD(row, gpu_type, TEXT),
    FIELD(row, node_list, TEXT),
    FIELD(row, nodes, INTEGER),
    FIELD(row, cpus, INTEGER),
    FIELD(row, mem_bytes, INTEGER),
    FIELD(row, gpus, INTEGER),
    FIELD(row, tasks, INTEGER),
    FIELD(row, arrival, TIME),
    FIELD(row, start_time, TIME),
    FIELD(row, time_limit_s, INTEGER),
    FIELD(row, throttle, INTEGER),
    FIELD(row, array_id, INTEGER),
    FIELD(row, elapsed_s, INTEGER),
    FIELD(row, knows_arrival, TRUTH),
    FIELD(row, has_several_types, TRUTH),
    FIELD(row, names_no_type, TRUTH),
    FIELD(row, roams, TRUTH),
    FIELD(row, node_share, REAL),
    FIELD(row, gpu_share, REAL),
    FIELD(row, cpu_share, REAL),
    FIELD(row, mem_share, REAL),
    FIELD(row, length_share, REAL),
    FIELD(row, lean_limit_s, INTEGER),
};
static const struct record_type row_type = RECORD_TYPE(row);

/* What the nodes of a partition are like. */
struct offer {
    text_list gpu_types; /* may hold NULL */
    int64_t most_cpus, most_gpus;
};

struct reader {
    struct past *past;
    bool keeps_types, knows_features;
    struct map offers; /* by partition */
};

int16_t past_gpu_type(struct past *past, const char *type)
{
    if (!past->gpu_types.count) {
        *VECTOR_PUSH(past->arena, past->gpu_types) = "no GPU";
        *VECTOR_PUSH(past->arena, past->gpu_types) = NULL;
    }
    for (size_t i = TYPE_UNKNOWN + 1; type && i < past->gpu_types.count; i++) {
        if (strcasecmp(past->gpu_types.items[i], type) == 0)
            return (int16_t)i;
    }
    if (!type || past->gpu_types.count == MOST_GPU_TYPES)
        return TYPE_UNKNOWN;
    *VECTOR_PUSH(past->arena, past->gpu_types) = arena_strdup(past->arena, type);
    return (int16_t)(past->gpu_types.count - 1);
}

static const struct offer *offer_of(struct reader *reader, const char *partition)
{
    struct offer *offer = map_get(&reader->offers, partition);
    struct arena *arena = reader->past->arena;
    struct map types = {0};

    if (offer)
        return offer;
    offer = ARENA_NEW(arena, struct offer);
    *map_place(arena, &reader->offers, arena_strdup(arena, partition)) = offer;
    VECTOR_EACH (each, reader->past->site.nodes) {
        const struct node *node = &each->node;

        if (partition && node->partitions && !text_lists_meet(node->partitions, partition))
            continue;
        offer->most_cpus = MAX(offer->most_cpus, node->cpus);
        offer->most_gpus = MAX(offer->most_gpus, node->gpus);
        VECTOR_EACH (gpus, node->gpu_types) {
            if (map_add(arena, &types, gpus->type))
                *VECTOR_PUSH(arena, offer->gpu_types) = gpus->type;
        }
    }
    return offer;
}

/* A job keeps the type that it got, in the nodes' spelling, unless any would have done. */
static const char *type_needed(const struct reader *reader, const struct row *row,
                               const struct offer *offer, bool knows_constraints)
{
    bool takes_any = row->names_no_type == TRUTH_YES && knows_constraints && !reader->keeps_types;
    const char *needed = row->gpu_type;

    if (row->gpus <= 0 || !needed || row->has_several_types == TRUTH_YES ||
        (takes_any && (row->roams == TRUTH_YES || offer->gpu_types.count == 1)))
        return NULL;
    VECTOR_EACH (type, offer->gpu_types) {
        if (*type && strcasecmp(*type, row->gpu_type) == 0)
            return *type;
        needed = *type ? needed : NULL;
    }
    return needed;
}

static int64_t nodes_for(int64_t amount, int64_t most)
{
    return amount > 0 && most > 0 ? (amount - 1) / most + 1 : 1;
}

static struct demand demand_of(struct reader *reader, const struct row *row)
{
    const struct offer *offer = offer_of(reader, row->partition);
    bool knows_constraints =
        !row->constraints || (reader->knows_features && features_can_judge(row->constraints));

    return (struct demand){
        .partition = row->partition,
        .constraints = knows_constraints ? row->constraints : NULL,
        .gpu_type = type_needed(reader, row, offer, knows_constraints),
        .nodes = row->nodes > 0 ? row->nodes
                                : MAX(nodes_for(row->cpus, offer->most_cpus),
                                      nodes_for(row->gpus, offer->most_gpus)),
        .cpus = MAX(row->cpus, 0),
        .mem_bytes = MAX(row->mem_bytes, 0),
        .gpus = MAX(row->gpus, 0),
    };
}

static double bounded(double share)
{
    return isnan(share) ? 1 : fmax(fmin(share, 1), 0);
}

static int64_t part_of(int64_t amount, double share)
{
    return bounded(share) < 1 ? llround((double)amount * bounded(share)) : amount;
}

static void add_lean(struct past *past, const struct row *row, struct demand demand,
                     struct order order, int32_t length_s)
{
    struct catalogue *catalogue = past->workload.catalogue;

    demand.nodes = MAX(part_of(demand.nodes, row->node_share), 1);
    demand.gpus = part_of(demand.gpus, row->gpu_share);
    demand.cpus = MIN(MAX(part_of(demand.cpus, row->cpu_share), demand.nodes), demand.cpus);
    demand.mem_bytes = part_of(part_of(demand.mem_bytes, row->mem_share),
                               row->cpu_share < 1 ? row->node_share : 1);
    demand.gpu_type = demand.gpus ? demand.gpu_type : NULL;
    length_s = (int32_t)part_of(length_s, row->length_share);
    order.demand = catalogue_demand(catalogue, demand);
    if (row->lean_limit_s > 0)
        order.limit_s = (int32_t)MAX(MIN(row->lean_limit_s, order.limit_s), length_s);
    *VECTOR_PUSH(past->arena, past->lean) = (struct lean_work){
        (int32_t)past->workload.jobs.count - 1, catalogue_order(catalogue, order), length_s};
}

/* 0 for one, then by doubling: 2, 3-4, 5-8. */
static int8_t size_class(int64_t amount)
{
    int8_t size = 0;

    for (amount--; amount > 0; amount /= 2)
        size++;
    return size;
}

static int32_t within_longest(int64_t seconds)
{
    return (int32_t)MIN(MAX(seconds, 0), WORK_LONGEST_S);
}

static void add_job(struct reader *reader, const struct row *row)
{
    struct past *past = reader->past;
    struct workload *workload = &past->workload;
    const struct window *window = &past->history->window;
    bool has_start = known(row->start_time),
         runs_already = has_start && row->start_time < window->since;
    int64_t done_s = runs_already ? window->since - row->start_time : 0;
    int64_t limit_s =
        row->time_limit_s > 0 ? MAX(row->time_limit_s, row->elapsed_s) - done_s : WORK_LONGEST_S;
    struct demand demand = demand_of(reader, row);
    struct order order = {
        catalogue_owner(workload->catalogue,
                        (struct owner){row->user, row->account, row->qos, row->partition}),
        catalogue_demand(workload->catalogue, demand), MAX(within_longest(limit_s), 1),
        row->throttle > 0 ? within_longest(row->throttle) : 0,
        row->throttle > 0 ? row->array_id : 0};
    struct work work = {
        .arrival = runs_already ? window->since : row->arrival,
        .length_s = within_longest(row->elapsed_s - done_s),
        .order = catalogue_order(workload->catalogue, order),
        .gpu_type = demand.gpus ? past_gpu_type(past, row->gpu_type) : TYPE_NO_GPU,
        .size_class = size_class(demand.gpus ? demand.gpus : demand.cpus),
        .is_counted = !runs_already && row->knows_arrival == TRUTH_YES &&
                      row->start_time < known_or(window->until, FOR_EVER),
    };

    work.recorded_wait_s = has_start ? within_longest(row->start_time - work.arrival) : -1;
    if (runs_already)
        *VECTOR_PUSH(past->arena, workload->head_starts) = (struct head_start){
            (int32_t)workload->jobs.count, arena_strdup(past->arena, row->node_list)};
    *VECTOR_PUSH(past->arena, workload->jobs) = work;
    workload->opens = MIN(workload->opens, MAX(work.arrival, window->since));
    past->closes = MAX(past->closes, work.arrival + MAX(work.recorded_wait_s, 0) + work.length_s);
    if (!isnan(row->length_share))
        add_lean(past, row, demand, order, work.length_s);
}

static int take_row(void *context, const void *record, struct error *err)
{
    struct reader *reader = context;
    struct past *past = reader->past;
    const struct row *row = record;

    if (past->workload.jobs.count == MOST_JOBS)
        return error_usage(err, "the window has more than %s; narrow it",
                           count_of(past->arena, MOST_JOBS, "job"));
    if (!known(row->start_time) && row->elapsed_s <= 0)
        past->never_started += MAX(row->tasks, 1);
    else if (!known(row->arrival) || !known(row->elapsed_s) || (row->cpus <= 0 && row->gpus <= 0))
        past->undescribed++;
    else
        add_job(reader, row);
    return 0;
}

static bool counts_any(const struct workload *workload)
{
    VECTOR_EACH (work, workload->jobs) {
        if (work->is_counted)
            return true;
    }
    return false;
}

int past_read_jobs(struct past *past, bool with_lean, bool keeps_types, struct error *err)
{
    struct history *history = past->history;
    struct reader reader = {past, keeps_types};

    past->workload = (struct workload){catalogue_create(past->arena), FOR_EVER};
    past_gpu_type(past, NULL);
    VECTOR_EACH (node, past->site.nodes)
        reader.knows_features |= node->node.features != NULL;
    if ((!with_lean && history_fill(history, "commands/whatif/no_lean.sql", NULL, NULL, err) < 0) ||
        history_fill(history, "commands/whatif/jobs.sql", NULL, NULL, err) < 0 ||
        query_unload(history->database, "FROM replay_runs()", NULL, &row_type, take_row, &reader,
                     err) < 0)
        return -1;
    if (!counts_any(&past->workload))
        return error_set(err, "no job that started in the window has all that a replay needs: its "
                              "submission, its length, and its CPUs or GPUs");
    past->closes = MIN(past->closes, known_or(history->window.until, FOR_EVER));
    past->site.closures = closures_find(past->arena, &past->workload);
    past->site.curfews = curfews_find(&past->workload);
    return 0;
}
