/* Spur's sacct has no delimiter and cuts values to their width, so it is given wide columns and
 * read as Slurm's would be. It selects by start time, and stops silently at a limit. */
#include "schedulers/spur/accounting.h"

#include "base/clock.h"
#include "schedulers/slurm/sacct.h"
#include "schedulers/spur/spur.h"

#include <string.h>

enum { MOST_ROWS = 10000 };

static const char fields[] = "JobID%-20,User%-64,Account%-64,Partition%-64,State%-16,NNodes%-10,"
                             "ExitCode%-10,Start%-19,End%-19,JobName%-256";

/* Passes runs on as Spur's. */
struct relay {
    struct run_relay base;
    int64_t now;
};

static int add(struct run_sink *sink, const struct run *read, struct error *err)
{
    struct relay *relay = (struct relay *)sink;
    struct run run = *read;

    run.scheduler = "spur";
    if (!run_has_ended(&run) && known(run.start_time) && relay->now >= run.start_time)
        run.elapsed_s = relay->now - run.start_time;
    return relay->base.next->add(relay->base.next, &run, err);
}

/* Spur reads and prints times in UTC, without saying so. */
static const char *time_argument(struct arena *arena, int64_t time)
{
    char text[TIME_TEXT_BYTES];

    time_format_utc(time, text);
    return arena_strndup(arena, text, strlen(text) - strlen("Z"));
}

static size_t count_lines(const char *text)
{
    size_t count = 0;

    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

static int read_span(struct feed_session *session, int64_t since, int64_t until,
                     struct run_sink *sink, struct error *err)
{
    struct arena *arena = session->runner->arena;
    struct relay relay = {run_relay_to(sink, add), session->runner->now};
    struct reading reading = {.fields = fields};
    struct call call = spur_call(
        arena, "sacct",
        WORDS("sacct", "-n", "--limit", arena_printf(arena, "%d", MOST_ROWS), "-S",
              time_argument(arena, since), "-E", time_argument(arena, until), "-o", fields),
        false);
    int64_t middle = since + (until - since) / 2;

    if (runner_run(session->runner, &(struct call *){&call}, 1, err) < 0 ||
        zone_load("UTC", &reading.times.zone, err) < 0)
        return -1;
    if (count_lines(call.process.out) >= MOST_ROWS && until - since > MINUTE_S)
        return read_span(session, since, middle, sink, err) < 0
                   ? -1
                   : read_span(session, middle, until, sink, err);
    if (count_lines(call.process.out) >= MOST_ROWS)
        sink->note(sink, "More jobs started in one minute than it can list, so some are missing.");
    if (call.process.out_length &&
        sacct_read(input_of_text(arena, "sacct", call.process.out, call.process.out_length),
                   &reading, &relay.base.sink, err) < 0)
        return error_prefix(err, "sacct");
    return 0;
}

const struct feed spur_feed = {
    .scheduler = "spur",
    .source = "Spur's sacct",
    .lacks = "It records no GPUs, CPUs, memory, QoS, nodes, limits, waits or use, and gives "
             "NODE_FAIL and OUT_OF_MEMORY as COMPLETED.",
    .first_window_s = 7 * DAY_S,
    .longest_window_s = 31 * DAY_S,
    .read = read_span,
    .has_account_tree = true,
    .selects_by_start = true,
};
