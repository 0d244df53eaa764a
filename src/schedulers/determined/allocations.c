#include "schedulers/determined/allocations.h"

#include "base/clock.h"
#include "base/text.h"
#include "schedulers/csv_runs.h"
#include "schedulers/determined/client.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ID, TYPE, USER, WORKSPACE, EXPERIMENT, SLOTS, START, END, SLOT_HOURS, POOL, COLUMNS };
static const char *const headings[COLUMNS] = {
    "allocation_id", "task_type",  "username", "workspace_name", "experiment_id",
    "slots",         "start_time", "end_time", "slot_hours",     "resource_pool"};

/* The CSV counts slots, which are GPUs in some pools and CPUs in others. */
static void set_slots(const struct csv_row *row, int64_t slots, struct run *run)
{
    struct arena *arena = row->arena;
    const struct snapshot *snapshot = row->reading->nodes;
    gpu_set models = {0}, held = {0};
    bool seen = false, has_gpus;

    for (size_t i = 0; snapshot && run->partition && i < snapshot->nodes.count; i++) {
        const struct node *node = &snapshot->nodes.items[i];

        if (!text_in_list(node->partitions, run->partition))
            continue;
        seen = true;
        VECTOR_EACH (gpus, node->gpu_types)
            gpu_set_add(arena, &models, gpus->type, 1);
    }
    has_gpus = seen ? models.count > 0
                    : !run->partition || strcasestr(run->partition, "gpu") ||
                          !(strcasestr(run->partition, "cpu") || strcasestr(run->partition, "aux"));
    if (!seen && slots > 0)
        row->sink->note(row->sink, "Slots count as GPUs, except in pools with 'cpu' or 'aux' "
                                   "in their names.");
    if (!has_gpus)
        run->req_cpus = run->cpus = slots;
    run->req_gpus = has_gpus ? slots : 0;
    gpu_set_add(arena, &held, models.count == 1 ? models.items[0].type : NULL,
                known_or(run->req_gpus, 0));
    run_set_gpus(arena, run, run->req_gpus, held);
}

static void set_description(const struct csv_row *row, struct run *run)
{
    struct arena *arena = row->arena;
    char *kind = arena_strdup(arena, csv_row_text(row, TYPE));

    for (char *c = kind; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    run->scheduler = "determined";
    run->id = csv_row_text(row, ID);
    run->kind = kind;
    run->application = kind && text_in_list("notebook,shell,tensorboard", kind) ? kind : NULL;
    run->user = csv_row_text(row, USER);
    run->account = csv_row_text(row, WORKSPACE);
    run->partition = csv_row_text(row, POOL);
    if (csv_row_text(row, EXPERIMENT) &&
        integer_parse(csv_row_text(row, EXPERIMENT), &run->job_number) == 0)
        run->name = arena_printf(arena, "experiment %" PRId64, run->job_number);
}

static int read_row(const struct csv_row *row, struct run *run, struct error *err)
{
    int64_t now = *(const int64_t *)row->context, slots; /* the present is UNKNOWN for a file */
    struct run_times times = {MOMENTS_OF(UNKNOWN), MOMENTS_OF(UNKNOWN)};
    double slot_hours;

    if (csv_row_integer(row, SLOTS, &slots, err) < 0 ||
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

int allocations_read(struct input *input, const struct reading *reading, struct run_sink *sink,
                     struct error *err)
{
    return csv_runs_read(&layout, &(int64_t){UNKNOWN}, input, reading, sink, err);
}

static int read_span(struct feed_session *session, int64_t since, int64_t until,
                     struct run_sink *sink, struct error *err)
{
    struct runner *runner = session->runner;
    struct determined_call call = {.label = "allocations", .as_text = true};
    char after[TIME_TEXT_BYTES], before[TIME_TEXT_BYTES];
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
    rc = csv_runs_read(&layout, &runner->now,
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
