#include "assess/waste/harm.h"

#include "assess/waste/wait_line.h"
#include "base/text.h"

#include <glib.h>
#include <pthread.h>
#include <sys/param.h>

struct wait_row {
    const char *cluster, *user, *partitions, *gpu_type;
    enum truth started;
    int64_t from_time, to_time;
};

static const struct field wait_row_fields[] = {
    FIELD(wait_row, cluster, TEXT),    FIELD(wait_row, user, TEXT),
    FIELD(wait_row, partitions, TEXT), FIELD(wait_row, gpu_type, TEXT),
    FIELD(wait_row, started, TRUTH),   FIELD(wait_row, from_time, TIME),
    FIELD(wait_row, to_time, TIME)};
static const struct record_type wait_row_type = RECORD_TYPE(wait_row);

struct estimate {
    struct arena *arena;
    const struct waste *waste;
    pthread_mutex_t lock;
    struct map clusters; /* to a map from each spelling of a type of GPU to its line */
    VECTOR(struct wait_line *) lines;
    struct map people; /* those who waited, to their numbers */
};

/* The value of a KEY that does not last, which is BYTES of zeros if it is new. */
static void *value_of(struct arena *arena, struct map *map, const char *key, size_t bytes)
{
    void *value = map_get(map, key);

    if (!value)
        *map_place(arena, map, arena_strdup(arena, key)) = value = arena_alloc(arena, bytes);
    return value;
}

static struct wait_line *line_of(struct estimate *estimate, const char *cluster, const char *type)
{
    struct arena *arena = estimate->arena;
    struct map *types = value_of(arena, &estimate->clusters, cluster, sizeof(*types));
    struct wait_line *line = map_get(types, type);
    size_t before = types->count;

    if (line)
        return line;
    line = value_of(arena, types, type ? arena_adopt(arena, g_utf8_strdown(type, -1)) : NULL,
                    sizeof(*line));
    if (types->count > before)
        *VECTOR_PUSH(arena, estimate->lines) = line;
    *map_place(arena, types, arena_strdup(arena, type)) = line;
    return line;
}

static void add_wait(struct estimate *estimate, const struct wait_row *row, const char *type)
{
    size_t people = estimate->people.count;
    size_t *person = value_of(estimate->arena, &estimate->people, row->user, sizeof(*person));

    if (estimate->people.count > people)
        *person = people;
    wait_line_add(estimate->arena, line_of(estimate, row->cluster, type),
                  (struct wait){*person, row->from_time, row->to_time});
}

/* A job that named no type and never got one waited for all that its partitions have. */
static void queue_up(struct estimate *estimate, const struct wait_row *row)
{
    if (row->gpu_type || row->started == TRUTH_YES) {
        add_wait(estimate, row, row->gpu_type);
        return;
    }
    VECTOR_EACH (item, estimate->waste->hardware) {
        const struct node_kind *kind = *item;

        if (kind->node_gpus > 0 && text_equal(kind->cluster, row->cluster) &&
            (!row->partitions || !kind->partition ||
             text_in_list(row->partitions, kind->partition)))
            add_wait(estimate, row, kind->gpu_type);
    }
}

static void take_waits(void *context, struct arena *scratch, const void *records, size_t count)
{
    const struct wait_row *rows = records;
    struct estimate *estimate = context;

    (void)scratch;
    pthread_mutex_lock(&estimate->lock);
    for (size_t i = 0; i < count; i++)
        queue_up(estimate, &rows[i]);
    pthread_mutex_unlock(&estimate->lock);
}

/* The rules by which it wasted GPUs at a known time. */
static uint64_t gpu_rules_of(const struct flagged_run *run)
{
    uint64_t rules = 0;

    RUN_HITS_EACH (hit, run)
        rules |= hit->wasted_gpu_hours > 0 ? rule_bit(hit->rule) : 0;
    return known(run->start_time) ? rules : 0;
}

/* MARKS gets, for each person who waited meanwhile, the rules that flag the run. */
static double contended_share(struct estimate *estimate, const struct flagged_run *run,
                              size_t owner, const char *type, uint64_t *marks)
{
    struct wait held = {owner, run->start_time, run->start_time + run->elapsed_s};

    return (double)wait_line_cover(line_of(estimate, run->cluster, type), held, gpu_rules_of(run),
                                   marks) /
           run->elapsed_s;
}

static void measure_person(void *context, struct arena *arena, size_t place)
{
    struct estimate *estimate = context;
    struct judged_person *person = estimate->waste->judged_people.items[place];
    const size_t *number = map_get(&estimate->people, person->user);
    size_t owner = number ? *number : SIZE_MAX;
    struct arena *scratch;
    uint64_t *marks;

    if (!person->runs.count)
        return;
    scratch = arena_create();
    marks = ARENA_ARRAY(scratch, uint64_t, estimate->people.count);
    PERSON_RUNS_EACH (run, person) {
        if (!gpu_rules_of(run))
            continue;
        run->contended_share =
            run->gpu_types ? 0 : contended_share(estimate, run, owner, run->gpu_type, marks);
        for (size_t i = 0; run->gpu_types && i < run->gpu_types->count; i++)
            run->contended_share +=
                (double)run->gpu_types->items[i].count / run->gpus *
                contended_share(estimate, run, owner, run->gpu_types->items[i].type, marks);
    }
    person->people_waiting_by_rule =
        ARENA_ARRAY(arena, int64_t, estimate->waste->policy->rules.count);
    for (size_t other = 0; other < estimate->people.count; other++) {
        person->people_waiting += marks[other] != 0;
        for (uint64_t rules = marks[other]; rules; rules &= rules - 1)
            person->people_waiting_by_rule[__builtin_ctzll(rules)]++;
    }
    arena_destroy(scratch);
}

static void close_line(void *context, struct arena *arena, size_t place)
{
    wait_line_close(arena, ((struct estimate *)context)->lines.items[place]);
}

/* Gives the first person who wasted GPUs, or NULL, and when the last such run ended. It also makes
 * the lines of those runs, so that measure_person() only looks them up. */
static const char *survey_runs(struct estimate *estimate, int64_t *last_end)
{
    const char *first_owner = NULL;

    *last_end = UNKNOWN;
    VECTOR_EACH (person, estimate->waste->judged_people) {
        PERSON_RUNS_EACH (run, *person) {
            if (!gpu_rules_of(run))
                continue;
            first_owner = first_owner ? first_owner : (*person)->user;
            *last_end = MAX(*last_end, run->start_time + run->elapsed_s);
            line_of(estimate, run->cluster, run->gpu_type);
            for (size_t i = 0; run->gpu_types && i < run->gpu_types->count; i++)
                line_of(estimate, run->cluster, run->gpu_types->items[i].type);
        }
    }
    return first_owner;
}

static int measure(struct arena *arena, struct waste *waste, struct estimate *estimate,
                   struct error *err)
{
    struct history *history = waste->history;
    int64_t last_end;
    const char *first_owner = survey_runs(estimate, &last_end);
    struct table *witnesses;

    history->window.until = UNKNOWN; /* those who waited within it may have started later */
    if (history_select(history, err) < 0 ||
        (first_owner &&
         history_visit(history, "assess/waste/waits.sql",
                       BINDINGS(BIND_INTEGER("min_wait_s", waste->policy->min_wait_s),
                                BIND_TIME("last_end", last_end)),
                       &wait_row_type, take_waits, estimate, err) < 0))
        return -1;
    /* The wait of anyone but the first owner shows that the history has other people's waits. */
    waste->known_harm = estimate->people.count > (map_get(&estimate->people, first_owner) != NULL);
    if (!waste->known_harm) {
        if (history_table(history, "assess/waste/witnesses.sql", NULL, &witnesses, err) < 0)
            return -1;
        waste->known_harm = table_integer(witnesses, 0, "has_witnesses");
    }
    if (!waste->known_harm)
        return 0;
    parallel_each(estimate->arena, database_threads(history->config), estimate->lines.count,
                  close_line, estimate);
    waste_each_person(arena, waste, measure_person, estimate);
    return 0;
}

int harm_estimate(struct arena *arena, struct waste *waste, struct error *err)
{
    struct estimate estimate = {arena_create(), waste, PTHREAD_MUTEX_INITIALIZER};
    int rc = measure(arena, waste, &estimate, err);

    arena_destroy(estimate.arena);
    return rc;
}
