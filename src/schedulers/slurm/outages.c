#include "schedulers/slurm/outages.h"

#include "base/text.h"
#include "model/hostlist.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/slurm/tres.h"
#include "schedulers/slurm/values.h"

#include <inttypes.h>
#include <sys/param.h>

/* Both formats have these fields. The last is free text, and may hold the separator. */
enum { START, END, NODES, TRES, WORDS_ABOUT, REASON, FIELD_COUNT };
#define EVENT_FORMAT "format=TimeStart,TimeEnd,NodeName,TRES,State,Reason"
#define RESERVATION_FORMAT "format=TimeStart,TimeEnd,NodeNames,TRES,Flags,Name"

struct row {
    char *fields[FIELD_COUNT];
    struct outage outage;
    struct tres tres;
};

/* Returns 1, 0 at the end, or -1. A line that begins with no time is the rest of a reason. */
static int next_row(struct arena *arena, char **text, int64_t now, struct row *row,
                    struct error *err)
{
    for (char *line; (line = strsep(text, "\n"));) {
        int64_t start, end;

        for (size_t i = 0; i < REASON; i++)
            row->fields[i] = strsep(&line, "|");
        row->fields[REASON] = line;
        if (!line || slurm_time(row->fields[START], &start) < 0 || !known(start))
            continue;
        if (!*text || slurm_time(row->fields[END], &end) < 0 ||
            tres_parse(arena, row->fields[TRES], &row->tres) < 0)
            return error_set(err, "a row of sacctmgr is cut off or not what was asked for");
        row->outage = (struct outage){.start_time = start,
                                      .end_time = MIN(known_or(end, now), now),
                                      .reason = slurm_text(line),
                                      .gpus = UNKNOWN};
        if (start <= row->outage.end_time)
            return 1;
    }
    return 0;
}

int slurm_parse_events(struct arena *arena, char *text, int64_t since, int64_t now,
                       outage_list *outages, struct error *err)
{
    struct row row;
    int more;

    while ((more = next_row(arena, &text, now, &row, err)) > 0) {
        const char *state = row.fields[WORDS_ABOUT];

        if (*row.fields[NODES]) {
            /* A node that only sleeps is woken for a job. */
            if (strstr(state, "~") && !strstr(state, "DOWN") && !strstr(state, "DRAIN"))
                continue;
            row.outage.node = row.fields[NODES];
            row.outage.kind = OUTAGE_DOWN;
        } else {
            row.outage.kind = OUTAGE_RECORDED;
            row.outage.start_time = MAX(row.outage.start_time, since);
            row.outage.reason = NULL;
            row.outage.gpus = row.tres.gpus;
        }
        *VECTOR_PUSH(arena, *outages) = row.outage;
    }
    return more;
}

static bool takes_whole_nodes(const struct snapshot *nodes, const text_list *names, int64_t cpus)
{
    int64_t all_cpus = 0;

    VECTOR_EACH (name, *names) {
        const struct node *node = nodes ? snapshot_node(nodes, *name) : NULL;

        all_cpus += node ? known_or(node->cpus, 0) : 0;
    }
    return known_or(cpus, all_cpus) >= all_cpus;
}

int slurm_parse_reservations(struct arena *arena, char *text, const struct snapshot *nodes,
                             int64_t now, outage_list *outages, struct error *err)
{
    struct row row;
    int more;

    while ((more = next_row(arena, &text, now, &row, err)) > 0) {
        text_list names = {0};

        if (slurm_text(row.fields[NODES]) &&
            hostlist_expand(arena, row.fields[NODES], &names, err) < 0)
            return -1;
        if (!takes_whole_nodes(nodes, &names, row.tres.cpus))
            continue;
        row.outage.kind =
            text_in_list(row.fields[WORDS_ABOUT], "MAINT") ? OUTAGE_DOWN : OUTAGE_RESERVED;
        VECTOR_EACH (name, names) {
            row.outage.node = *name;
            *VECTOR_PUSH(arena, *outages) = row.outage;
        }
    }
    return more;
}

int slurm_read_outages(struct feed_session *session, int64_t since, outage_list *outages,
                       struct error *err)
{
    struct runner *runner = session->runner;
    struct arena *arena = runner->arena;
    const char *start = arena_printf(arena, "Start=uts%" PRId64, since);
    const char *end = arena_printf(arena, "End=uts%" PRId64, runner->now + 1);
    /* Without a name, sacctmgr means the local cluster for events, but all for reservations. */
    const char *cluster =
        session->cluster ? arena_printf(arena, "Clusters=%s", session->cluster) : NULL;
    struct call events = slurm_call(
        "events", WORDS("sacctmgr", "-nP", "show", "event", EVENT_FORMAT, start, end, cluster),
        false);
    struct call reservations = slurm_call(
        "past-reservations",
        WORDS("sacctmgr", "-nP", "show", "reservation", RESERVATION_FORMAT, start, end, cluster),
        false);

    if (runner_run(runner, (struct call *[]){&events, &reservations}, 2, err) < 0)
        return -1;
    /* With PrivateData=events, an ordinary user gets an error and status 0. */
    if (!events.process.out_length && strstr(events.process.errors, "rror"))
        return error_set(err, "sacctmgr failed: %s", text_trim(events.process.errors));
    if (slurm_parse_events(arena, events.process.out, since, runner->now, outages, err) < 0)
        return -1;
    return slurm_parse_reservations(arena, reservations.process.out, session->reading.nodes,
                                    runner->now, outages, err);
}
