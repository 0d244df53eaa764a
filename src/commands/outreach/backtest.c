/* Replays the policy over past months, each round knowing only what had ended by then. */
#include "base/clock.h"
#include "commands/outreach/plan.h"
#include "commands/waste/waste.h"

#include <math.h>
#include <sys/param.h>

enum { DAYS_IN_MONTH = 30, MOST_ROUNDS = 1000 };

static const struct column people_columns[] = {
    {"user", COLUMN_TEXT, 0, "who would have been written to"},
    {"mails", COLUMN_COUNT, 0, "how often"},
    {"jobs", COLUMN_COUNT, 0, "the jobs that those mails told of, each counted once"},
    {"wasted_gpu_hours", COLUMN_NUMBER, 0, "their unused GPU hours"},
    {"contended_gpu_hours", COLUMN_NUMBER, 0, "estimate: the part while others waited"},
    {"wasted_cpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL, "their unused core hours"},
    {"rules", COLUMN_TEXT, COLUMN_MINOR, "the findings that they told of"},
    {"first_mail", COLUMN_TIME, COLUMN_MINOR, "when the first would have gone out"},
    {"last_mail", COLUMN_TIME, COLUMN_MINOR, "and the last"},
};

static const struct column round_columns[] = {
    {"time", COLUMN_TIME, 0, "when outreach would have run"},
    {"flagged", COLUMN_COUNT, 0, "people with findings"},
    {"mails", COLUMN_COUNT, 0, "those who would have been written to"},
    {"over_cap", COLUMN_COUNT, 0, "those who were due, but over the cap"},
};

struct replay {
    struct request *request;
    struct outreach_settings settings;
    struct waste_policy policy;
    struct history *history;
    struct ledger *ledger;
    struct window span;
    int64_t window_s, every_s;
    struct table *rounds;
};

/* Enters the round's mails in the ledger, and their jobs in the backtest's tables. */
static int record_mails(struct replay *replay, const struct plan *plan, struct error *err)
{
    struct arena *arena = replay->request->arena;
    text_list users = {0}, rules = {0};

    VECTOR_EACH (letter, plan->letters) {
        struct entry *entry;

        if (letter->status != STATUS_DUE)
            continue;
        entry = ARENA_NEW(arena, struct entry);
        *entry = (struct entry){.time = plan->now,
                                .user = arena_strdup(arena, letter->user),
                                .snooze_until = UNKNOWN,
                                .fate = FATE_SENT};
        if (ledger_add(replay->ledger, entry, err) < 0)
            return -1;
        *VECTOR_PUSH(plan->arena, users) = letter->user;
        *VECTOR_PUSH(plan->arena, rules) = letter->rules;
    }
    table_put_integer(replay->rounds, plan->now);
    table_put_integer(replay->rounds, (int64_t)plan->letters.count);
    table_put_integer(replay->rounds, (int64_t)users.count);
    table_put_integer(replay->rounds, (int64_t)plan_count(plan, STATUS_OVER_CAP));
    if (waste_load_runs(plan->waste, err) < 0)
        return -1;
    return history_fill(replay->history, "commands/outreach/backtest_round.sql",
                        BINDINGS(BIND_TIME("time", plan->now), BIND_LIST("mailed", &users),
                                 BIND_LIST("rules", &rules)),
                        NULL, err);
}

static int play_round(struct replay *replay, struct document *doc, int64_t time, struct error *err)
{
    struct arena *arena = arena_create();
    struct waste waste = {replay->history, &replay->policy, .now = time, .known_until = time,
                          .cleared_until = time};
    struct plan plan = {arena, &replay->settings, &waste, replay->ledger, .now = time};
    int rc = -1;

    replay->history->window = (struct window){time - replay->window_s, time};
    if (history_select(replay->history, err) == 0 && waste_find(arena, &waste, err) == 0) {
        plan_users(&plan);
        plan_finish(&plan);
        waste_note_lacks(doc, &waste);
        rc = record_mails(replay, &plan, err);
    }
    arena_destroy(arena);
    return rc;
}

static int play(struct replay *replay, struct document *doc, struct error *err)
{
    int64_t played = UNKNOWN;

    for (int64_t due = replay->span.since; due <= replay->span.until; due += replay->every_s) {
        int64_t time = due;

        while (time <= replay->span.until && !is_working_day(doc->arena, &replay->settings, time))
            time += DAY_S;
        if (time > replay->span.until || time <= played)
            continue;
        if (play_round(replay, doc, time, err) < 0)
            return -1;
        played = time;
    }
    return 0;
}

/* It ends with the history, if that ends earlier; and by default its last round is at its end. */
static int open_replay(struct replay *replay, struct document *doc, struct error *err)
{
    struct request *request = replay->request;
    const struct args *args = &request->args;
    int64_t length_s = MIN(args_integer(args, "months"), MOST_ROUNDS) * DAYS_IN_MONTH * DAY_S,
            newest;
    struct window *span = &replay->span;
    struct filter filter;

    replay->window_s = (int64_t)(fmin(args_number(args, "days-back"), INT32_MAX) * (double)DAY_S);
    replay->every_s = args_integer(args, "every");
    if (replay->every_s < DAY_S || replay->window_s == 0 || length_s == 0)
        return error_usage(err, "--every must be a day or more, and --days-back and --months "
                                "more than 0");
    *span = (struct window){args_time(args, "since", request->now),
                            args_time(args, "until", request->now)};
    if (request_filter(request, doc, &filter, err) < 0 ||
        request_history_of(request, doc, (struct window){UNKNOWN, UNKNOWN}, &filter,
                           &replay->history, err) < 0 ||
        history_newest(replay->history, request->now, &newest, err) < 0)
        return -1;
    if (!known(newest))
        return error_set(err, "%s has no dates to replay", replay->history->source);
    span->until = MIN(known_or(span->until, newest), newest);
    span->since = known_or(span->since, span->until - length_s / replay->every_s * replay->every_s);
    if (span->since > span->until)
        return error_usage(err, "--since must be before %s", time_format(doc->arena, span->until));
    if ((span->until - span->since) / replay->every_s > MOST_ROUNDS)
        return error_usage(err, "that is more than %d rounds; give a later --since", MOST_ROUNDS);
    return history_fill(replay->history, "commands/outreach/backtest_start.sql", NULL, NULL, err);
}

static void add_summary(struct document *doc, const struct table *people,
                        const struct table *rounds)
{
    struct chart *chart = document_chart(doc, "mails", "Mails in each round", CHART_STACKED_BAR);
    struct series *series = chart_add_series(chart, "mails");

    chart->x = (struct axis){.label = "round", .scale = AXIS_TIME};
    chart->y = (struct axis){.label = "mails"};
    for (size_t row = 0; row < table_rows(rounds); row++)
        chart_add_point(chart, series, (double)table_integer(rounds, row, "time"),
                        table_real(rounds, row, "mails"));
    document_text(doc, "In all: %s to %s in %s, about %s wasted GPU hours.",
                  count_of(doc->arena, llround(table_sum(people, "mails")), "mail"),
                  count_of(doc->arena, (int64_t)table_rows(people), "user"),
                  count_of(doc->arena, (int64_t)table_rows(rounds), "round"),
                  real_format(doc->arena, table_sum(people, "wasted_gpu_hours"), 1));
    document_note(doc,
                  "This takes everyone to have an address, and nobody to change after a mail.");
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct replay replay = {.request = request, .ledger = ledger_in_memory(request->arena)};
    struct table *people;

    doc->title = "Outreach replayed";
    if (outreach_settings_read(request, &replay.settings, err) < 0 ||
        request_waste_policy(request, false, &replay.policy, err) < 0 ||
        open_replay(&replay, doc, err) < 0)
        return -1;
    replay.settings.staff_summary = false;
    document_fact(doc, "Window", window_describe(doc->arena, &replay.span));
    document_text(doc, "%s, %s: a round every %s, on the last %s; a cool-down of %s.", doc->title,
                  window_describe(doc->arena, &replay.span),
                  duration_format(doc->arena, replay.every_s),
                  duration_format(doc->arena, replay.window_s),
                  duration_format(doc->arena, replay.settings.cool_down_s));
    people = DOCUMENT_TABLE(doc, "people", people_columns);
    people->when_empty = "Nobody would have been written to.";
    replay.rounds = DOCUMENT_TABLE(doc, "rounds", round_columns);
    replay.rounds->detail = true;
    if (play(&replay, doc, err) < 0 ||
        history_fill(replay.history, "commands/outreach/backtest_people.sql", NULL, people, err) <
            0)
        return -1;
    add_summary(doc, people, replay.rounds);
    return 0;
}

const struct command outreach_backtest_command = {
    .name = "outreach backtest",
    .topic = TOPIC_WASTE,
    .summary = "who would have been written to in past months, and how often",
    .description = "Replays the rules, the cool-down, the cap and the working days over the "
                   "history. Each round knows only the jobs that had ended by then. It neither "
                   "reads nor changes the ledger.",
    .params =
        (const struct param[]){
            {"months", PARAM_INTEGER, "N", .fallback = "3", .help = "replay the last N months"},
            {"since", PARAM_TIME, "TIME", .help = "or replay from this time"},
            {"until", PARAM_TIME, "TIME", .help = "replay up to this time"},
            {"every", PARAM_DURATION, "DAYS", .fallback = "7", .bare_unit_s = DAY_S,
             .help = "the time between rounds"},
            {"days-back", PARAM_NUMBER, "N", .fallback = "60",
             .help = "the days that each round looks at"},
            {0},
        },
    .groups = PARAM_GROUPS(&pace_params, &rule_params, &filter_params, &history_params,
                           &scheduler_params),
    .examples = EXAMPLES({"outreach backtest", "the last three months"},
                         {"outreach backtest --rule never-used-gpu --cool-down 30 --table rounds",
                          "try another policy"}),
    .build = build,
};
