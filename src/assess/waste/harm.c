#include "assess/waste/harm.h"

#include "assess/waste/rule.h"
#include "assess/waste/wait_line.h"
#include "base/map.h"
#include "base/text.h"
#include "engine/loader.h"

#include <sys/param.h>

/* A row of waits.sql, or with the further fields one of idle_spans.sql. */
struct span {
    const char *kind, *user;
    int64_t from_time, to_time;
    int64_t run, gpu_rules;
    double part;
};

static const struct field span_fields[] = {
    FIELD(span, kind, TEXT),    FIELD(span, user, TEXT),   FIELD(span, from_time, TIME),
    FIELD(span, to_time, TIME), FIELD(span, run, INTEGER), FIELD(span, gpu_rules, INTEGER),
    FIELD(span, part, REAL)};
static const struct record_type span_type = RECORD_TYPE(span);
static const struct record_type wait_type = {span_fields, 4, sizeof(struct span)};

struct contention {
    int64_t run;
    double share;
};

struct blocked {
    const char *user;
    int64_t rule;
    int64_t people;
};

static const struct field contention_fields[] = {FIELD(contention, run, INTEGER),
                                                 FIELD(contention, share, REAL)};
static const struct record_type contention_type = RECORD_TYPE(contention);

static const struct field blocked_fields[] = {
    FIELD(blocked, user, TEXT), FIELD(blocked, rule, INTEGER), FIELD(blocked, people, INTEGER)};
static const struct record_type blocked_type = RECORD_TYPE(blocked);

struct estimate {
    struct arena *arena;
    struct map lines;  /* by kind of GPU */
    struct map people; /* those who waited, to their numbers */
    uint64_t *marks; /* by person: the rules of the present owner's runs that they waited during */
    const char *owner; /* the present one */
    VECTOR(struct wait_line *) all_lines;
    VECTOR(struct contention *) contention;
    VECTOR(struct blocked *) blocked;
};

/* The value of a KEY that does not last, which is BYTES of zeros if it is new. */
static void *value_of(struct arena *arena, struct map *map, const char *key, size_t bytes)
{
    void *value = map_get(map, key);

    if (!value)
        *map_place(arena, map, arena_strdup(arena, key)) = value =
            memset(arena_alloc(arena, bytes), 0, bytes);
    return value;
}

static int queue_up(void *context, const void *record, struct error *err)
{
    struct estimate *estimate = context;
    const struct span *wait = record;
    struct arena *arena = estimate->arena;
    size_t people = estimate->people.count;
    struct wait_line *line = value_of(arena, &estimate->lines, wait->kind, sizeof(*line));
    size_t *person = value_of(arena, &estimate->people, wait->user, sizeof(*person));

    (void)err;
    if (estimate->people.count > people)
        *person = people;
    if (!line->waits.count)
        *VECTOR_PUSH(arena, estimate->all_lines) = line;
    wait_line_add(arena, line, (struct wait){*person, wait->from_time, wait->to_time});
    return 0;
}

static double contended_share(struct estimate *estimate, const struct span *span)
{
    const struct wait_line *line = map_get(&estimate->lines, span->kind);
    const size_t *owner = map_get(&estimate->people, span->user);
    struct wait held = {owner ? *owner : SIZE_MAX, span->from_time, span->to_time};

    if (!line)
        return 0;
    return span->part *
           (double)wait_line_cover(line, held, (uint64_t)span->gpu_rules, estimate->marks) /
           (double)(held.to - held.from);
}

static void add_blocked(struct estimate *estimate, struct blocked blocked)
{
    struct blocked *copy = ARENA_NEW(estimate->arena, struct blocked);

    *copy = blocked;
    *VECTOR_PUSH(estimate->arena, estimate->blocked) = copy;
}

/* Counts the people who waited during USER's runs, and clears the marks for the next owner. */
static void count_blocked(struct estimate *estimate, const char *user)
{
    int64_t by_rule[MOST_RULES] = {0}, people = 0;

    for (size_t person = 0; person < estimate->people.count; person++) {
        people += estimate->marks[person] != 0;
        for (uint64_t *rules = &estimate->marks[person]; *rules; *rules &= *rules - 1)
            by_rule[__builtin_ctzll(*rules)]++;
    }
    for (int64_t rule = 0; rule < MOST_RULES; rule++) {
        if (by_rule[rule])
            add_blocked(estimate, (struct blocked){user, rule, by_rule[rule]});
    }
    add_blocked(estimate, (struct blocked){user, UNKNOWN, people});
}

/* Spans come in the order of their owners, and then of their runs. */
static int measure_span(void *context, const void *record, struct error *err)
{
    struct estimate *estimate = context;
    const struct span *span = record;
    size_t runs = estimate->contention.count;

    (void)err;
    if (!text_equal(span->user, estimate->owner)) {
        if (estimate->owner)
            count_blocked(estimate, estimate->owner);
        estimate->owner = arena_strdup(estimate->arena, span->user);
    }
    if (!runs || estimate->contention.items[runs - 1]->run != span->run) {
        struct contention *added = ARENA_NEW(estimate->arena, struct contention);

        added->run = span->run;
        *VECTOR_PUSH(estimate->arena, estimate->contention) = added;
    }
    estimate->contention.items[estimate->contention.count - 1]->share +=
        contended_share(estimate, span);
    return 0;
}

static int measure(struct history *history, const struct harm_question *question,
                   struct estimate *estimate, bool *known_harm, struct error *err)
{
    struct table *extent, *witnesses;
    const char *first_owner;

    history->window.until = UNKNOWN; /* those who waited within it may have started later */
    if (history_select(history, err) < 0 ||
        history_table(history, "assess/waste/idle_extent.sql", NULL, &extent, err) < 0)
        return -1;
    first_owner = table_text(extent, 0, "first_owner");
    if (first_owner &&
        history_unload(history, "assess/waste/waits.sql",
                       BINDINGS(BIND_INTEGER("min_wait_s", question->min_wait_s),
                                BIND_TIME("last_end", table_integer(extent, 0, "last_end"))),
                       &wait_type, queue_up, estimate, err) < 0)
        return -1;
    /* The wait of anyone but the first owner shows that the history has other people's waits. */
    *known_harm = estimate->people.count > (map_get(&estimate->people, first_owner) != NULL);
    if (!*known_harm) {
        if (history_table(history, "assess/waste/witnesses.sql", NULL, &witnesses, err) < 0)
            return -1;
        *known_harm = table_integer(witnesses, 0, "has_witnesses");
    }
    if (!*known_harm || !first_owner)
        return 0;
    VECTOR_EACH (line, estimate->all_lines)
        wait_line_close(estimate->arena, *line);
    estimate->marks = ARENA_ARRAY(estimate->arena, uint64_t, estimate->people.count + 1);
    if (history_unload(history, "assess/waste/idle_spans.sql", NULL, &span_type, measure_span,
                       estimate, err) < 0)
        return -1;
    count_blocked(estimate, estimate->owner);
    return 0;
}

int harm_estimate(struct history *history, const struct harm_question *question, bool *known_harm,
                  struct error *err)
{
    struct estimate estimate = {.arena = arena_create()};
    int rc;

    *known_harm = false;
    rc = question->wanted ? measure(history, question, &estimate, known_harm, err) : 0;
    if (rc == 0)
        rc = table_load(history->database, "contention", &contention_type,
                        estimate.contention.items, estimate.contention.count, err);
    if (rc == 0)
        rc = table_load(history->database, "blocked", &blocked_type, estimate.blocked.items,
                        estimate.blocked.count, err);
    arena_destroy(estimate.arena);
    return rc;
}
