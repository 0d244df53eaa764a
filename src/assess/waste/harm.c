#include "assess/waste/harm.h"

#include "assess/waste/rule.h"
#include "assess/waste/wait_line.h"
#include "base/asset.h"
#include "base/map.h"
#include "base/text.h"
#include "engine/loader.h"

#include <sys/param.h>

/* The rows of waits.sql or idle_spans.sql. They are many, so their columns are looked up once. */
struct spans {
    struct table *table;
    size_t rows, kind, user, from, to;
};

#define SPAN_CELL(spans, row, column) table_cell((spans)->table, row, (spans)->column)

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
    VECTOR(struct contention *) contention;
    VECTOR(struct blocked *) blocked;
};

static void queue_up(struct estimate *estimate, const struct spans *waits)
{
    struct arena *arena = estimate->arena;
    VECTOR(struct wait_line *) lines = {0};

    for (size_t row = 0; row < waits->rows; row++) {
        void **line = map_place(arena, &estimate->lines, SPAN_CELL(waits, row, kind).text);
        void **person = map_place(arena, &estimate->people, SPAN_CELL(waits, row, user).text);

        if (!*line)
            *line = *VECTOR_PUSH(arena, lines) = ARENA_NEW(arena, struct wait_line);
        if (!*person) {
            *person = ARENA_NEW(arena, size_t);
            *(size_t *)*person = estimate->people.count - 1;
        }
        wait_line_add(arena, *line,
                      (struct wait){*(size_t *)*person, SPAN_CELL(waits, row, from).integer,
                                    SPAN_CELL(waits, row, to).integer});
    }
    VECTOR_EACH (line, lines)
        wait_line_close(arena, *line);
    estimate->marks = ARENA_ARRAY(arena, uint64_t, estimate->people.count + 1);
}

static double contended_share(struct estimate *estimate, const struct spans *spans, size_t row)
{
    const struct wait_line *line = map_get(&estimate->lines, SPAN_CELL(spans, row, kind).text);
    const size_t *owner = map_get(&estimate->people, SPAN_CELL(spans, row, user).text);
    struct wait span = {owner ? *owner : SIZE_MAX, SPAN_CELL(spans, row, from).integer,
                        SPAN_CELL(spans, row, to).integer};
    uint64_t rules = (uint64_t)table_integer(spans->table, row, "gpu_rules");

    if (!line)
        return 0;
    return table_real(spans->table, row, "part") *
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
static void measure_spans(struct estimate *estimate, const struct spans *spans)
{
    struct contention *contention = NULL;
    size_t rows = spans->rows;

    for (size_t row = 0; row < rows; row++) {
        const char *user = SPAN_CELL(spans, row, user).text;
        int64_t run = table_integer(spans->table, row, "run");

        if (!contention || contention->run != run) {
            contention = ARENA_NEW(estimate->arena, struct contention);
            contention->run = run;
            *VECTOR_PUSH(estimate->arena, estimate->contention) = contention;
        }
        contention->share += contended_share(estimate, spans, row);
        if (row + 1 == rows || !text_equal(SPAN_CELL(spans, row + 1, user).text, user))
            count_blocked(estimate, user);
    }
}

static int64_t last_end(const struct spans *spans)
{
    int64_t last = UNKNOWN;

    for (size_t row = 0; row < spans->rows; row++)
        last = MAX(last, SPAN_CELL(spans, row, to).integer);
    return last;
}

static int read_spans(struct history *history, struct arena *arena, const char *sql_path,
                      const struct binding *bindings, struct spans *spans, struct error *err)
{
    struct table *table;

    if (history_query(history, arena, asset_text(sql_path), bindings, &table, err) < 0)
        return -1;
    *spans = (struct spans){table,
                            table_rows(table),
                            table_column(table, "kind"),
                            table_column(table, "user"),
                            table_column(table, "from_time"),
                            table_column(table, "to_time")};
    return 0;
}

static int measure(struct history *history, const struct harm_question *question,
                   struct estimate *estimate, bool *known_harm, struct error *err)
{
    struct arena *arena = estimate->arena;
    struct spans waits = {0}, spans;
    struct table *witnesses;

    history->window.until = UNKNOWN; /* those who waited within it may have started later */
    if (history_select(history, err) < 0 ||
        read_spans(history, arena, "assess/waste/idle_spans.sql", NULL, &spans, err) < 0 ||
        (spans.rows && read_spans(history, arena, "assess/waste/waits.sql",
                                  BINDINGS(BIND_INTEGER("min_wait_s", question->min_wait_s),
                                           BIND_TIME("last_end", last_end(&spans))),
                                  &waits, err) < 0))
        return -1;
    queue_up(estimate, &waits);
    /* The wait of anyone but the first owner shows that the history has other people's waits. */
    *known_harm =
        estimate->people.count > 1 ||
        (estimate->people.count && !map_get(&estimate->people, SPAN_CELL(&spans, 0, user).text));
    if (!*known_harm) {
        if (history_table(history, "assess/waste/witnesses.sql", NULL, &witnesses, err) < 0)
            return -1;
        *known_harm = table_integer(witnesses, 0, "has_witnesses");
    }
    if (*known_harm)
        measure_spans(estimate, &spans);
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
