#include "assess/waste/harm.h"

#include "assess/waste/rule.h"
#include "assess/waste/wait_line.h"
#include "base/map.h"
#include "base/text.h"
#include "engine/loader.h"

#include <sys/param.h>

enum { WAIT_KIND, WAIT_USER, WAIT_FROM, WAIT_TO, SPAN_RUN, SPAN_RULES, SPAN_PART };

/* Waits have the first four; spans have them all. */
static const struct column span_columns[] = {
    [WAIT_KIND] = {"kind", COLUMN_TEXT, 0, NULL},
    [WAIT_USER] = {"user", COLUMN_TEXT, 0, NULL},
    [WAIT_FROM] = {"from_time", COLUMN_TIME, 0, NULL},
    [WAIT_TO] = {"to_time", COLUMN_TIME, 0, NULL},
    [SPAN_RUN] = {"run", COLUMN_COUNT, 0, NULL},
    [SPAN_RULES] = {"gpu_rules", COLUMN_COUNT, 0, NULL},
    [SPAN_PART] = {"part", COLUMN_NUMBER, 0, NULL},
};

static const struct column witness_columns[] = {{"has_witnesses", COLUMN_BOOLEAN, 0, NULL}};

struct contention {
    int64_t run;
    double share;
};

struct blocked {
    const char *user;
    int64_t rule;
    int64_t people;
};

static const struct field contention_fields[] = {
    {"run", FIELD_INTEGER, offsetof(struct contention, run), NULL},
    {"share", FIELD_REAL, offsetof(struct contention, share), NULL},
};
static const struct record_type contention_type = {contention_fields, ARRAY_LEN(contention_fields),
                                                   sizeof(struct contention)};

static const struct field blocked_fields[] = {
    {"user", FIELD_TEXT, offsetof(struct blocked, user), NULL},
    {"rule", FIELD_INTEGER, offsetof(struct blocked, rule), NULL},
    {"people", FIELD_INTEGER, offsetof(struct blocked, people), NULL},
};
static const struct record_type blocked_type = {blocked_fields, ARRAY_LEN(blocked_fields),
                                                sizeof(struct blocked)};

struct estimate {
    struct arena *arena;
    struct map lines;  /* by kind of GPU */
    struct map people; /* those who waited, to their numbers */
    uint64_t *marks; /* by person: the rules of the present owner's runs that they waited during */
    VECTOR(struct contention *) contention;
    VECTOR(struct blocked *) blocked;
};

static void queue_up(struct estimate *estimate, const struct table *waits)
{
    struct arena *arena = estimate->arena;
    VECTOR(struct wait_line *) lines = {0};

    for (size_t row = 0; row < table_rows(waits); row++) {
        void **line = map_place(arena, &estimate->lines, table_cell(waits, row, WAIT_KIND).text);
        void **person = map_place(arena, &estimate->people, table_cell(waits, row, WAIT_USER).text);

        if (!*line)
            *line = *VECTOR_PUSH(arena, lines) = ARENA_NEW(arena, struct wait_line);
        if (!*person) {
            *person = ARENA_NEW(arena, size_t);
            *(size_t *)*person = estimate->people.count - 1;
        }
        wait_line_add(arena, *line,
                      (struct wait){*(size_t *)*person, table_cell(waits, row, WAIT_FROM).integer,
                                    table_cell(waits, row, WAIT_TO).integer});
    }
    VECTOR_EACH (line, lines)
        wait_line_close(arena, *line);
    estimate->marks = ARENA_ARRAY(arena, uint64_t, estimate->people.count + 1);
}

static double contended_share(struct estimate *estimate, const struct table *spans, size_t row)
{
    const struct wait_line *line =
        map_get(&estimate->lines, table_cell(spans, row, WAIT_KIND).text);
    const size_t *owner = map_get(&estimate->people, table_cell(spans, row, WAIT_USER).text);
    struct wait span = {owner ? *owner : SIZE_MAX, table_cell(spans, row, WAIT_FROM).integer,
                        table_cell(spans, row, WAIT_TO).integer};
    uint64_t rules = (uint64_t)table_cell(spans, row, SPAN_RULES).integer;

    if (!line)
        return 0;
    return table_cell(spans, row, SPAN_PART).real *
           (double)wait_line_cover(line, span, rules, estimate->marks) /
           (double)(span.to - span.from);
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

/* SPANS are in the order of their owners, and then of their runs. */
static void measure_spans(struct estimate *estimate, const struct table *spans)
{
    struct contention *contention = NULL;
    size_t rows = table_rows(spans);

    for (size_t row = 0; row < rows; row++) {
        const char *user = table_cell(spans, row, WAIT_USER).text;
        int64_t run = table_cell(spans, row, SPAN_RUN).integer;

        if (!contention || contention->run != run) {
            contention = ARENA_NEW(estimate->arena, struct contention);
            contention->run = run;
            *VECTOR_PUSH(estimate->arena, estimate->contention) = contention;
        }
        contention->share += contended_share(estimate, spans, row);
        if (row + 1 == rows || !text_equal(table_cell(spans, row + 1, WAIT_USER).text, user))
            count_blocked(estimate, user);
    }
}

static int64_t last_end(const struct table *spans)
{
    int64_t last = UNKNOWN;

    for (size_t row = 0; row < table_rows(spans); row++)
        last = MAX(last, table_cell(spans, row, WAIT_TO).integer);
    return last;
}

static int measure(struct history *history, const struct harm_question *question,
                   struct estimate *estimate, bool *known_harm, struct error *err)
{
    struct arena *arena = estimate->arena;
    struct table *witnesses = table_create(arena, "witnesses", witness_columns, 1);
    struct table *waits = table_create(arena, "waits", span_columns, WAIT_TO + 1);
    struct table *spans = table_create(arena, "spans", span_columns, ARRAY_LEN(span_columns));

    history->window.until = UNKNOWN; /* those who waited within it may have started later */
    if (history_select(history, err) < 0 ||
        history_fill(history, "assess/waste/idle_spans.sql", NULL, spans, err) < 0 ||
        (table_rows(spans) &&
         history_fill(history, "assess/waste/waits.sql",
                      BINDINGS(BIND_INTEGER("min_wait_s", question->min_wait_s),
                               BIND_TIME("now", question->now),
                               BIND_TIME("last_end", last_end(spans))),
                      waits, err) < 0))
        return -1;
    queue_up(estimate, waits);
    /* The wait of anyone but the first owner shows that the history has other people's waits. */
    *known_harm = estimate->people.count > 1 ||
                  (estimate->people.count &&
                   !map_get(&estimate->people, table_cell(spans, 0, WAIT_USER).text));
    if (!*known_harm) {
        if (history_fill(history, "assess/waste/witnesses.sql", NULL, witnesses, err) < 0)
            return -1;
        *known_harm = table_integer(witnesses, 0, "has_witnesses");
    }
    if (*known_harm)
        measure_spans(estimate, spans);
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
