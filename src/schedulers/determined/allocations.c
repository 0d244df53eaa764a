#include "schedulers/determined/allocations.h"

#include "base/clock.h"
#include "base/text.h"
#include "schedulers/csv_runs.h"
#include "schedulers/determined/client.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { ID, TYPE, USER, WORKSPACE, EXPERIMENT, SLOTS, START, END, SLOT_HOURS, POOL, COLUMNS };
static const char *const headings[COLUMNS] = {
    "allocation_id", "task_type",  "username", "workspace_name", "experiment_id",
    "slots",         "start_time", "end_time", "slot_hours",     "resource_pool"};

enum { EXPERIMENTS_PER_CALL = 100 };

struct context {
    int64_t now;      /* UNKNOWN for a file */
    struct map pools; /* by experiment, for a CSV without them */
};

/* Whether the slots of POOL are GPUs, by its nodes; or by all nodes, if the pool is NULL. */
static enum truth nodes_have_gpus(struct arena *arena, const struct snapshot *snapshot,
                                  const char *pool, gpu_set *models)
{
    bool some_lack = false;

    for (size_t i = 0; snapshot && i < snapshot->nodes.count; i++) {
        const struct node *node = &snapshot->nodes.items[i];

        if (pool && !text_in_list(node->partitions, pool))
            continue;
        some_lack |= !node->gpu_types.count;
        VECTOR_EACH (gpus, node->gpu_types)
            gpu_set_add(arena, models, gpus->type, 1);
    }
    if (!models->count)
        return some_lack && pool ? TRUTH_NO : TRUTH_UNKNOWN;
    return pool || !some_lack ? TRUTH_YES : TRUTH_UNKNOWN;
}

/* The CSV counts slots, which are GPUs in some pools and CPUs in others. */
static void set_slots(const struct csv_row *row, int64_t slots, struct run *run)
{
    const char *pool = run->partition;
    gpu_set models = {0}, held = {0};
    enum truth are_gpus = nodes_have_gpus(row->arena, row->reading->nodes, pool, &models);
    bool has_gpus = are_gpus != TRUTH_NO;

    if (are_gpus == TRUTH_UNKNOWN && slots > 0 && !pool) {
        row->sink->note(row->sink, "Before 0.35 the CSV names no pool, so it does not tell GPUs "
                                   "from CPU slots: such tasks' GPUs are unknown.");
        return;
    }
    if (are_gpus == TRUTH_UNKNOWN && slots > 0) {
        has_gpus = strcasestr(pool, "gpu") || !(strcasestr(pool, "cpu") || strcasestr(pool, "aux"));
        row->sink->note(row->sink, "Slots count as GPUs, except in pools with 'cpu' or 'aux' "
                                   "in their names.");
    }
    if (!has_gpus)
        run->req_cpus = run->cpus = slots;
    run->req_gpus = has_gpus ? slots : 0;
    gpu_set_add(row->arena, &held, models.count == 1 ? models.items[0].type : NULL,
                known_or(run->req_gpus, 0));
    run_set_gpus(row->arena, run, run->req_gpus, held);
}

static void set_description(const struct csv_row *row, struct run *run)
{
    struct arena *arena = row->arena;
    char *kind = text_lower(arena, csv_row_text(row, TYPE));

    run->scheduler = "determined";
    run->id = csv_row_text(row, ID);
    run->kind = kind;
    run->application = kind && text_in_list("notebook,shell,tensorboard", kind) ? kind : NULL;
    run->user = csv_row_text(row, USER);
    run->account = csv_row_text(row, WORKSPACE);
    run->partition = csv_row_text(row, POOL);
    if (!known(run->job_number))
        return;
    run->name = arena_printf(arena, "experiment %" PRId64, run->job_number);
    if (!run->partition)
        run->partition = map_get(&((const struct context *)row->context)->pools,
                                 text_after(run->name, "experiment "));
}

static int read_row(const struct csv_row *row, struct run *run, struct error *err)
{
    int64_t now = ((const struct context *)row->context)->now, slots;
    struct run_times times = {MOMENTS_OF(UNKNOWN), MOMENTS_OF(UNKNOWN)};
    double slot_hours;

    if (csv_row_integer(row, SLOTS, &slots, err) < 0 ||
        csv_row_integer(row, EXPERIMENT, &run->job_number, err) < 0 ||
        csv_row_number(row, SLOT_HOURS, &slot_hours, err) < 0 ||
        csv_row_time(row, START, &times.start, err) < 0 ||
        csv_row_time(row, END, &times.end, err) < 0)
        return -1;
    set_description(row, run);
    set_slots(row, slots, run);
    run_set_times(run, &times);
    if (csv_row_has(row, START) && !known(run->start_time)) {
        run->state = known(run->end_time) ? "CANCELLED" : "PENDING";
        run_set_never_started(run);
        return 0;
    }
    if (known(run->end_time))
        return 0; /* the CSV does not say how it ended */
    if (csv_row_has(row, END))
        run->state = "RUNNING";
    if (known(run->start_time) && now >= run->start_time)
        run->elapsed_s = now - run->start_time;
    else if (slots >= 1 && slot_hours < 1e9) /* at least: it covers only the CSV's window */
        run->elapsed_s = llround(slot_hours * (double)HOUR_S / (double)slots);
    return 0;
}

static const struct csv_layout layout = {"allocation_id", "allocation_id", headings, COLUMNS,
                                         read_row};

/* Returns 1; or 0, with nothing taken from the input, if it is no such CSV; or -1. */
static int allocations_read(struct input *input, const struct reading *reading,
                            struct run_sink *sink, struct error *err)
{
    return csv_runs_read(&layout, &(struct context){UNKNOWN}, input, reading, sink, err);
}

/* Takes note of the experiments whose runs have no pool, and of nothing else. */
struct gatherer {
    struct run_sink sink;
    struct arena *arena;
    struct map seen;
    text_list conditions;
};

static int gather(struct run_sink *sink, const struct run *run, struct error *err)
{
    struct gatherer *gatherer = (struct gatherer *)sink;
    const char *condition;

    (void)err;
    if (run->partition || !known(run->job_number))
        return 0;
    condition = arena_printf(gatherer->arena, "experimentIdFilter.incl=%" PRId64, run->job_number);
    if (map_add(gatherer->arena, &gatherer->seen, condition))
        *VECTOR_PUSH(gatherer->arena, gatherer->conditions) = condition;
    return 0;
}

/* Before 0.35 the CSV has no pools, but the master knows each experiment's. */
static struct map experiment_pools(struct determined *client, const struct determined_call *csv,
                                   const struct reading *reading)
{
    struct arena *arena = client->runner->arena;
    struct gatherer gatherer = {run_sink_quiet(gather), arena};
    const text_list *all = &gatherer.conditions;
    struct map pools = {0};
    struct error ignored;

    if (strstr(arena_strndup(arena, csv->text, strcspn(csv->text, "\n")), headings[POOL]))
        return pools;
    allocations_read(
        input_of_text(arena, "allocations", arena_strdup(arena, csv->text), strlen(csv->text)),
        reading, &gatherer.sink, &ignored);
    for (size_t first = 0; first < all->count; first += EXPERIMENTS_PER_CALL) {
        text_list some = {all->items + first, MIN(all->count - first, EXPERIMENTS_PER_CALL)};
        json_t *answer, *experiment;
        size_t index;

        if (determined_ask(client, "experiments",
                           arena_printf(arena, "/api/v1/experiments?limit=%d&%s",
                                        EXPERIMENTS_PER_CALL, text_join(arena, &some, "&")),
                           NULL, &answer, &ignored) < 0)
            break;
        json_array_foreach (json_object_get(answer, "experiments"), index, experiment) {
            const char *pool = json_text_at(experiment, "resourcePool");

            *map_place(arena, &pools,
                       arena_printf(arena, "%" PRId64, json_integer_at(experiment, "id"))) =
                pool && *pool ? (void *)pool : NULL;
        }
    }
    return pools;
}

static int read_span(struct feed_session *session, int64_t since, int64_t until,
                     struct run_sink *sink, struct error *err)
{
    struct runner *runner = session->runner;
    struct determined_call call = {.label = "allocations", .as_text = true};
    char after[TIME_TEXT_BYTES], before[TIME_TEXT_BYTES];
    struct context context = {runner->now};
    struct determined client;
    int rc;

    time_format_utc(since, after);
    time_format_utc(until, before);
    call.path =
        arena_printf(runner->arena,
                     "/resources/allocation/allocations-csv?timestamp_after=%s&timestamp_before=%s",
                     after, before);
    if (determined_open(runner, &client, err) < 0 ||
        determined_run(&client, &(struct determined_call *){&call}, 1, err) < 0)
        return -1;
    if (client.warning)
        sink->note(sink, client.warning);
    context.pools = experiment_pools(&client, &call, &session->reading);
    rc = csv_runs_read(&layout, &context,
                       input_of_text(runner->arena, "allocations", call.text, call.length),
                       &session->reading, sink, err);
    if (rc == 0)
        return error_set(err, "the master's answer is not a CSV of allocations");
    return rc < 0 ? -1 : 0;
}

const struct feed determined_feed = {
    .read_file = allocations_read,
    .scheduler = "determined",
    .source = "Determined",
    .lacks = "Its history has no waits, outcomes, nodes or measurements of use.",
    .first_window_s = 7 * DAY_S,
    .longest_window_s = 31 * DAY_S,
    .read = read_span,
};
