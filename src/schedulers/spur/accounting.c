/* Spur's sacct is read as Slurm's would be. It selects by start time, and stops at a limit. Until
 * it got -P it cut values to their width, so there it is given wide columns. */
#include "schedulers/spur/accounting.h"

#include "base/clock.h"
#include "base/text.h"
#include "schedulers/slurm/sacct.h"
#include "schedulers/spur/spur.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_ROWS = 10000, JOBS_PER_CALL = 1000, JOBS_PROBED = 20 };

/* What this release's sacct can do. */
struct dialect {
    bool is_parsable, counts_gpus, counts_cpus;
    const char *fields; /* all but the job's name */
};

static const struct dialect aligned = {
    .fields = "JobID%-20,User%-64,Account%-64,Partition%-64,State%-16,NNodes%-10,ExitCode%-10,"
              "Start%-19,End%-19"};

/* Its output, or NULL if it failed. */
static char *probe(struct runner *runner, const char *label, const char *const *words)
{
    struct call call = spur_call(runner->arena, label, words, true);
    struct error ignored;

    if (runner_run(runner, &(struct call *){&call}, 1, &ignored) < 0 || call.process.failure)
        return NULL;
    return call.process.out;
}

/* The lines "ID|NUMBER" of TEXT, as a map from the one to the other. */
static struct map numbers_by_id(struct arena *arena, const char *text, text_list *ids)
{
    text_list lines = text_split(arena, text, '\n');
    struct map numbers = {0};

    VECTOR_EACH (line, lines) {
        int64_t *number = ARENA_NEW(arena, int64_t);
        char *cells[2];

        if (text_cut(arena_strdup(arena, *line), '|', cells, 2) == 2 &&
            integer_parse(cells[1], number) == 0 && *number > 0)
            *map_place(arena, &numbers, *VECTOR_PUSH(arena, *ids) = cells[0]) = number;
    }
    return numbers;
}

/* Some controllers leave the CPUs of each task out of NCPUS, which running jobs give away. */
static bool counts_only_tasks(struct runner *runner)
{
    struct arena *arena = runner->arena;
    text_list running = {0}, telling = {0}, recorded = {0};
    struct map in_all,
        per_task = numbers_by_id(
            arena,
            probe(runner, "task-cpus", WORDS("squeue", "--noheader", "-t", "R", "-o", "%i|%C")),
            &running);

    VECTOR_EACH (id, running) {
        if (*(int64_t *)map_get(&per_task, *id) > 1 && telling.count < JOBS_PROBED)
            *VECTOR_PUSH(arena, telling) = *id;
    }
    if (!telling.count)
        return false;
    in_all = numbers_by_id(arena,
                           probe(runner, "job-cpus",
                                 WORDS("sacct", "-n", "-P", "-j", text_join(arena, &telling, ","),
                                       "-o", "JobID,NCPUS")),
                           &recorded);
    VECTOR_EACH (id, recorded) {
        const int64_t *each = map_get(&per_task, *id);

        if (each && *(int64_t *)map_get(&in_all, *id) % *each)
            return true;
    }
    return false;
}

/* sacct skips a field that it does not know, so the header tells. An old one refuses -P, and takes
 * -j only to ignore it: there a job comes back although none has the last of all numbers. */
static void open_session(struct feed_session *session)
{
    struct arena *arena = session->runner->arena;
    const char *answer = probe(
        session->runner, "sacct-probe",
        WORDS("sacct", "-P", "--limit", "1", "-j", "2147483647", "-o", "JobID,NCPUS,ReqGPUS"));
    struct dialect *dialect = ARENA_NEW(arena, struct dialect);

    session->site = dialect;
    *dialect = aligned;
    session->reads_jobs = false;
    if (!text_starts(answer, "JobID|"))
        return;
    session->reads_jobs = text_split(arena, answer, '\n').count == 1;
    dialect->is_parsable = true;
    dialect->counts_gpus = strstr(answer, "|ReqGPUS");
    dialect->counts_cpus = dialect->counts_gpus && !counts_only_tasks(session->runner);
    dialect->fields = arena_printf(
        arena, "JobID,User,Account,Partition,State,NNodes,ExitCode,Submit,Start,End%s%s",
        dialect->counts_cpus ? ",NCPUS" : "", dialect->counts_gpus ? ",ReqGPUS" : "");
    if (dialect->counts_gpus)
        session->lacks = arena_printf(arena,
                                      "It records the GPUs that jobs asked for, and no %smemory, "
                                      "QoS, nodes, limits or use.",
                                      dialect->counts_cpus ? "" : "CPUs, ");
}

/* Passes runs on as Spur's, with what Slurm's reader does not know of. */
struct relay {
    struct run_relay base;
    struct arena *arena;
    int64_t now;
    struct map names, gpus; /* by job id */
};

static int add(struct run_sink *sink, const struct run *read, struct error *err)
{
    struct relay *relay = (struct relay *)sink;
    const char *name = map_get(&relay->names, read->id);
    struct run run = *read;

    run.scheduler = "spur";
    run.name = name && *name ? name : NULL;
    if (map_get(&relay->gpus, run.id) &&
        integer_parse(map_get(&relay->gpus, run.id), &run.req_gpus) == 0)
        run_set_gpus(relay->arena, &run, known(run.start_time) ? run.req_gpus : 0, (gpu_set){0});
    if (!run_has_ended(&run) && known(run.start_time) && relay->now >= run.start_time)
        run.elapsed_s = relay->now - run.start_time;
    return relay->base.next->add(relay->base.next, &run, err);
}

/* Names come in a listing of their own, as one with a line break can imitate a row. All that it can
 * do there is to give a job a second name, and then that job has none. */
static void read_names(struct relay *relay, const struct dialect *dialect, const char *text)
{
    /* The aligned columns and the spaces after them. */
    static const size_t name_column = 20 + 3 * 64 + 16 + 2 * 10 + 2 * 19 + 9;
    text_list lines = text_split(relay->arena, text, '\n');

    VECTOR_EACH (line, lines) {
        size_t id_length = strcspn(*line, "| ");
        void **place =
            map_place(relay->arena, &relay->names, arena_strndup(relay->arena, *line, id_length));
        const char *name =
            *line + MIN(dialect->is_parsable ? id_length + 1 : name_column, strlen(*line));

        *place = (void *)(*place && !text_equal(*place, name) ? "" : name);
    }
}

/* ReqGPUS is the last field. */
static void read_gpus(struct relay *relay, const char *text)
{
    text_list lines = text_split(relay->arena, text, '\n');

    VECTOR_EACH (line, lines) {
        if (strchr(*line, '|'))
            *map_place(relay->arena, &relay->gpus,
                       arena_strndup(relay->arena, *line, strcspn(*line, "|"))) =
                strrchr(*line, '|') + 1;
    }
}

/* SELECTION ends in NULL. */
static struct call listing(struct arena *arena, const struct dialect *dialect, const char *label,
                           const char *const *selection, const char *fields)
{
    text_list words = text_split(arena, arena_printf(arena, "sacct -n --limit %d", MOST_ROWS), ' ');

    while (*selection)
        *VECTOR_PUSH(arena, words) = *selection++;
    if (dialect->is_parsable)
        *VECTOR_PUSH(arena, words) = "-P";
    *VECTOR_PUSH(arena, words) = "-o";
    *VECTOR_PUSH(arena, words) = fields;
    *VECTOR_PUSH(arena, words) = NULL;
    return spur_call(arena, label, words.items, false);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;

    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

/* Returns 1, and sends nothing, if the answer stopped at the limit and the caller CAN_SPLIT. */
static int ask(struct feed_session *session, const char *const *selection, bool can_split,
               struct run_sink *sink, struct error *err)
{
    const struct dialect *dialect = session->site;
    struct arena *arena = session->runner->arena;
    struct relay relay = {run_relay_to(sink, add), arena, session->runner->now};
    const char *named = dialect->is_parsable
                            ? "JobID,JobName"
                            : arena_printf(arena, "%s,JobName%%-256", dialect->fields);
    struct reading reading = {.fields = dialect->is_parsable ? dialect->fields : named};
    struct call rows = listing(arena, dialect, "sacct", selection, dialect->fields);
    struct call names = listing(arena, dialect, "sacct-names", selection, named);

    if (runner_run(session->runner, (struct call *const[]){&rows, &names}, 2, err) < 0 ||
        zone_load("UTC", &reading.times.zone, err) < 0)
        return -1;
    if (count_lines(rows.process.out) >= MOST_ROWS && can_split)
        return 1;
    if (count_lines(rows.process.out) >= MOST_ROWS)
        sink->note(sink, "More jobs started in one minute than it can list, so some are missing.");
    read_names(&relay, dialect, names.process.out);
    if (dialect->counts_gpus)
        read_gpus(&relay, rows.process.out);
    if (rows.process.out_length &&
        sacct_read(input_of_text(arena, "sacct", rows.process.out, rows.process.out_length),
                   &reading, &relay.base.sink, err) < 0)
        return error_prefix(err, "sacct");
    return 0;
}

/* Spur reads and prints times in UTC, without saying so. */
static const char *time_argument(struct arena *arena, int64_t time)
{
    char text[TIME_TEXT_BYTES];

    time_format_utc(time, text);
    return arena_strndup(arena, text, strlen(text) - strlen("Z"));
}

static int read_span(struct feed_session *session, int64_t since, int64_t until,
                     struct run_sink *sink, struct error *err)
{
    struct arena *arena = session->runner->arena;
    int64_t middle = since + (until - since) / 2;
    int rc =
        ask(session, WORDS("-S", time_argument(arena, since), "-E", time_argument(arena, until)),
            until - since > MINUTE_S, sink, err);

    if (rc <= 0)
        return rc;
    return read_span(session, since, middle, sink, err) < 0
               ? -1
               : read_span(session, middle, until, sink, err);
}

static int read_jobs(struct feed_session *session, const text_list *numbers, struct run_sink *sink,
                     struct error *err)
{
    for (size_t first = 0; first < numbers->count; first += JOBS_PER_CALL) {
        text_list some = {numbers->items + first, MIN(numbers->count - first, JOBS_PER_CALL)};

        if (ask(session, WORDS("-j", text_join(session->runner->arena, &some, ",")), false, sink,
                err) < 0)
            return -1;
    }
    return 0;
}

const struct feed spur_feed = {
    .scheduler = "spur",
    .source = "Spur's sacct",
    .lacks = "It records no GPUs, CPUs, memory, QoS, nodes, limits, waits or use, and gives "
             "NODE_FAIL and OUT_OF_MEMORY as COMPLETED.",
    .first_window_s = 7 * DAY_S,
    .longest_window_s = 31 * DAY_S,
    .open = open_session,
    .read = read_span,
    .read_jobs = read_jobs,
    .has_account_tree = true,
    .selects_by_start = true,
};

bool spur_records_gpus(struct runner *runner)
{
    struct feed_session session = {runner};

    open_session(&session);
    return ((const struct dialect *)session.site)->counts_gpus;
}
