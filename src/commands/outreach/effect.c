/* Each person's waste before and after their first mail. */
#include "base/clock.h"
#include "base/text.h"
#include "commands/outreach/ledger_source.h"
#include "commands/outreach/settings.h"
#include "commands/waste/waste.h"

#include <math.h>
#include <sys/param.h>

static const struct column effect_columns[] = {
    {"user", COLUMN_TEXT, 0, "who was written to"},
    {"first_mail", COLUMN_TIME, COLUMN_MINOR, "when"},
    {"mails", COLUMN_COUNT, COLUMN_MINOR, "how often in all"},
    {"days_after", COLUMN_NUMBER, 0, "the days since then that are compared"},
    {"gpu_hours_before", COLUMN_NUMBER, COLUMN_DETAIL, "measured GPU hours before the mail"},
    {"gpu_hours_after", COLUMN_NUMBER, COLUMN_DETAIL, "and after it"},
    {"wasted_gpu_hours_before", COLUMN_NUMBER, 0, "the part that went unused, before"},
    {"wasted_gpu_hours_after", COLUMN_NUMBER, 0, "and after"},
    {"wasted_pct_before", COLUMN_PERCENT, 0, "its share, before"},
    {"wasted_pct_after", COLUMN_PERCENT, 0, "and after"},
    {"wasted_cpu_hours_before", COLUMN_NUMBER, COLUMN_MINOR | COLUMN_OPTIONAL, "unused core hours"},
    {"wasted_cpu_hours_after", COLUMN_NUMBER, COLUMN_MINOR | COLUMN_OPTIONAL, "and after"},
};

/* Each has a column for before and one for after. */
enum { HELD_GPU_HOURS, WASTED_GPU_HOURS, WASTED_PCT, WASTED_CPU_HOURS, COMPARED_FIGURES };

struct reader {
    const struct entry *first_mail;
    int64_t mails;
};

typedef VECTOR(struct reader *) reader_list;

struct comparison {
    struct arena *arena;
    struct history *history;
    struct waste_policy policy;
    int64_t span_s, newest;
    struct table *effect;
};

/* In the order of their first mails. USERS is a comma list, or NULL for all. */
static reader_list find_readers(struct arena *arena, const struct ledger *ledger, const char *users)
{
    reader_list readers = {0};
    struct map by_user = {0};

    VECTOR_EACH (item, ledger->entries) {
        const struct entry *mail = *item;
        struct reader *reader = map_get(&by_user, mail->user);

        if (!entry_went_out(mail) || mail->role != ROLE_USER ||
            (users && !text_in_list(users, mail->user)))
            continue;
        if (!reader) {
            reader = *VECTOR_PUSH(arena, readers) = ARENA_NEW(arena, struct reader);
            reader->first_mail = mail;
            *map_place(arena, &by_user, mail->user) = reader;
        }
        reader->mails++;
    }
    return readers;
}

/* What USERS did later must not clear what they did in WINDOW. */
static int measure_side(const struct comparison *comparison, const text_list *users,
                        struct window window, struct waste *side, struct error *err)
{
    struct history *history = comparison->history;

    *side = (struct waste){history,
                           &comparison->policy,
                           .now = window.until,
                           .known_until = UNKNOWN,
                           .cleared_until = window.until,
                           .skips_harm = true,
                           .skips_tables = true};
    history->window = window;
    history->filter.user = text_join(comparison->arena, users, ",");
    return history_select(history, err) < 0 ? -1 : waste_find(comparison->arena, side, err);
}

/* Someone who ran nothing wasted nothing; someone whose jobs were not measured wasted an unknown
 * amount. */
static void figures_of(const struct waste *side, const char *user, double *figures)
{
    const struct judged_person *person = map_get(&side->people_by_user, user);
    struct hit wasted = person ? waste_of_person(person) : (struct hit){0};
    double gpu_hours = person && person->gpu_runs ? person->measured_gpu_s / HOUR_S : 0;

    figures[HELD_GPU_HOURS] = gpu_hours;
    figures[WASTED_GPU_HOURS] = isnan(gpu_hours) ? NAN : wasted.wasted_gpu_hours;
    figures[WASTED_PCT] = gpu_hours > 0 ? 100 * wasted.wasted_gpu_hours / gpu_hours : NAN;
    figures[WASTED_CPU_HOURS] =
        person && !person->measured_cpu_runs ? NAN : wasted.wasted_cpu_hours;
}

/* The COUNT readers were first written to in one run. */
static int compare(const struct comparison *comparison, struct reader *const *readers, size_t count,
                   struct error *err)
{
    int64_t time = readers[0]->first_mail->time;
    int64_t after_s = MAX(MIN(comparison->span_s, comparison->newest - time), 0);
    struct table *effect = comparison->effect;
    struct waste before, after = {0};
    text_list users = {0};

    for (size_t i = 0; i < count; i++)
        *VECTOR_PUSH(comparison->arena, users) = readers[i]->first_mail->user;
    if (measure_side(comparison, &users, (struct window){time - comparison->span_s, time}, &before,
                     err) < 0 ||
        (after_s &&
         measure_side(comparison, &users, (struct window){time, time + after_s}, &after, err) < 0))
        return -1;
    for (size_t row = 0; row < count; row++) {
        double earlier[COMPARED_FIGURES], later[COMPARED_FIGURES];

        figures_of(&before, users.items[row], earlier);
        figures_of(&after, users.items[row], later);
        table_put_text(effect, users.items[row]);
        table_put_integer(effect, time);
        table_put_integer(effect, readers[row]->mails);
        table_put_real(effect, (double)after_s / (double)DAY_S);
        for (size_t i = 0; i < COMPARED_FIGURES; i++) {
            table_put_real(effect, earlier[i]);
            table_put_real(effect, after_s ? later[i] : NAN);
        }
    }
    return 0;
}

static void summarize(struct document *doc, const struct table *effect)
{
    int64_t compared = 0, lower = 0;

    for (size_t row = 0; row < table_rows(effect); row++) {
        double change = table_real(effect, row, "wasted_pct_after") -
                        table_real(effect, row, "wasted_pct_before");

        compared += !isnan(change);
        lower += change <= -1;
    }
    if (compared)
        document_text(doc,
                      "The wasted share fell by a point or more for %s of the %s with measured GPU "
                      "hours on both sides.",
                      count_format(doc->arena, lower), count_of(doc->arena, compared, "user"));
    if (table_rows(effect))
        document_note(doc, "People are written to after a bad spell, so some would have improved "
                           "without a mail.");
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct comparison comparison = {.arena = request->arena,
                                    .span_s = args_integer(&request->args, "days-back")};
    struct ledger *ledger;
    struct filter filter;
    reader_list readers;

    if (comparison.span_s == 0 || comparison.span_s > request->now)
        return error_usage(err, "--days-back must be more than 0, and not reach before 1970");
    if (request_waste_policy(request, false, &comparison.policy, err) < 0 ||
        request_filter(request, doc, &filter, err) < 0 ||
        request_ledger(request, LEDGER_READ, &ledger, err) < 0)
        return -1;
    waste_policy_drop_floors(&comparison.policy);
    readers = find_readers(request->arena, ledger, filter.user);
    doc->title = "Effect of outreach";
    document_text(doc, "%s: waste in the %s before each person's first mail, and after it.",
                  doc->title, duration_format(doc->arena, comparison.span_s));
    comparison.effect = DOCUMENT_TABLE(doc, "effect", effect_columns);
    comparison.effect->when_empty = "The ledger has no mail to compare.";
    if (readers.count &&
        (request_history_of(request, doc, (struct window){UNKNOWN, UNKNOWN}, &filter,
                            &comparison.history, err) < 0 ||
         history_newest(comparison.history, request->now, &comparison.newest, err) < 0))
        return -1;
    comparison.newest = known_or(comparison.newest, 0);
    for (size_t first = 0, end = 0; first < readers.count; first = end) {
        while (end < readers.count &&
               readers.items[end]->first_mail->time == readers.items[first]->first_mail->time)
            end++;
        if (compare(&comparison, readers.items + first, end - first, err) < 0)
            return -1;
    }
    summarize(doc, comparison.effect);
    return 0;
}

const struct command outreach_effect_command = {
    .name = "outreach effect",
    .topic = TOPIC_WASTE,
    .summary = "each person's waste before and after their mail",
    .description = "Compares the days before each person's first mail with those after it. Every "
                   "flagged job counts, even where there are too few for a finding.",
    .params =
        (const struct param[]){
            {"days-back", PARAM_DURATION, "N", .fallback = "30", .bare_unit_s = DAY_S,
             .help = "the days to compare on each side of the mail"},
            {0},
        },
    .groups = PARAM_GROUPS(&ledger_params, &rule_params, &filter_params, &history_params,
                           &scheduler_params),
    .examples =
        EXAMPLES({"outreach effect", "a month on each side"},
                 {"outreach effect --rule idle-gpus --days-back 14", "one rule, two weeks"}),
    .build = build,
};
