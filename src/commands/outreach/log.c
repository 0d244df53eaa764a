/* The commands that read the ledger, and that snooze a person in it. */
#include "base/clock.h"
#include "base/text.h"
#include "commands/outreach/ledger_source.h"
#include "commands/outreach/settings.h"
#include "query/people.h"
#include "request/history_source.h"

#include <math.h>

#define LONGEST_SNOOZE_S (36500 * DAY_S)

static const struct column log_columns[] = {
    {"time", COLUMN_TIME, 0, "when it was"},
    {"user", COLUMN_TEXT, 0, "whom it concerns"},
    {"status", COLUMN_TEXT, 0, "sent, refused, failed, unknown, snoozed or woken"},
    {"role", COLUMN_TEXT, COLUMN_MINOR, "user, holder, pi or staff"},
    {"address", COLUMN_TEXT, COLUMN_MINOR, "where the mail went"},
    {"detail", COLUMN_TEXT, COLUMN_PROSE | COLUMN_OPTIONAL,
     "the server's reply, or a snooze's end"},
    {"rules", COLUMN_TEXT, COLUMN_MINOR, "the findings that the mail told of"},
    {"jobs", COLUMN_COUNT, COLUMN_MINOR | COLUMN_OPTIONAL, "the jobs that it told of"},
    {"wasted_gpu_hours", COLUMN_NUMBER, COLUMN_MINOR | COLUMN_OPTIONAL, "their unused GPU hours"},
    {"until", COLUMN_TIME, COLUMN_DETAIL, "when a snooze ends"},
    {"by", COLUMN_TEXT, COLUMN_DETAIL, "who ran the command"},
    {"message_id", COLUMN_TEXT, COLUMN_DETAIL, "to look for in the mail server's log"},
};

static void add_entry(struct table *table, const struct entry *entry)
{
    bool is_mail = !known(entry->snooze_until), is_asleep = entry->snooze_until > entry->time;
    const char *detail = entry->detail;

    if (is_asleep)
        detail = arena_printf(table->arena, "until %s%s%s",
                              time_format_as(table->arena, entry->snooze_until, "%Y-%m-%d"),
                              detail ? ": " : "", detail ? detail : "");
    if (is_mail && entry->fate == FATE_UNKNOWN && !detail)
        detail = "muster ended while it was sending this";
    table_put_integer(table, entry->time);
    table_put_text(table, entry->user);
    table_put_text(table, is_mail ? fate_names[entry->fate] : is_asleep ? "snoozed" : "woken");
    table_put_text(table, is_mail ? role_names[entry->role] : NULL);
    table_put_text(table, entry->address);
    table_put_text(table, detail);
    table_put_text(table, entry->rules);
    table_put_integer(table, is_mail ? entry->jobs : UNKNOWN);
    table_put_real(table, is_mail ? entry->wasted_gpu_hours : NAN);
    table_put_integer(table, entry->snooze_until);
    table_put_text(table, entry->by);
    table_put_text(table, entry->id);
}

static int build_log(struct request *request, struct document *doc, struct error *err)
{
    struct table *table = DOCUMENT_TABLE(doc, "log", log_columns);
    const char *users = args_text(&request->args, "user");
    int64_t since = args_time(&request->args, "since", request->now), unknown = 0;
    struct ledger *ledger;

    if (request_ledger(request, LEDGER_READ, &ledger, err) < 0)
        return -1;
    doc->title = "Outreach log";
    document_fact(doc, "Ledger", ledger->path);
    table->when_empty = ledger->entries.count
                            ? "Nothing in the ledger matches."
                            : arena_printf(doc->arena, "Nothing is recorded in %s.", ledger->path);
    VECTOR_EACH (entry, ledger->entries) {
        if ((users && !text_in_list(users, (*entry)->user)) || (*entry)->time < since)
            continue;
        add_entry(table, *entry);
        unknown += entry_went_out(*entry) && (*entry)->fate == FATE_UNKNOWN;
    }
    if (unknown)
        document_note(doc,
                      "The fate of %s is unknown; each counts as sent. If the mail server's log "
                      "lacks its message_id, send again with --user USER --cool-down 0.",
                      count_of(doc->arena, unknown, "mail"));
    return 0;
}

/* Turns what was typed into the names that the history has. */
static int find_users(struct request *request, struct document *doc, const struct ledger *ledger,
                      text_list *users, struct error *err)
{
    const char *userlist = args_text(&request->args, "userlist");
    struct people people = {.arena = request->arena};
    struct history *history = NULL;
    struct store store = {.exists = args_given(&request->args, "db")};

    if (!userlist && !request->demo_store)
        userlist = config_text(request->config, "outreach.userlist", NULL);
    if ((!store.exists && request_store(request, &store, err) < 0) ||
        (store.exists && request_history_of(request, NULL, (struct window){UNKNOWN, UNKNOWN},
                                            &(struct filter){0}, &history, err) < 0) ||
        people_read(history, userlist, &people, err) < 0)
        return -1;
    VECTOR_EACH (entry, ledger->entries) {
        if (!known((*entry)->snooze_until))
            *VECTOR_PUSH(request->arena, people.users) = (*entry)->user;
    }
    VECTOR_EACH (user, *users) {
        const char *found;

        if (people_find(&people, *user, &found, err) == 0)
            *user = found;
        else if (history || userlist)
            return -1;
        else
            document_note(
                doc, "With no history here, '%s' cannot be checked; --db or --store names one.",
                *user);
    }
    return 0;
}

static int build_snooze(struct request *request, struct document *doc, struct error *err)
{
    int64_t span_s = args_integer(&request->args, "for");
    text_list users = args_all(&request->args, "user");
    struct ledger *ledger;
    struct table *table;

    if (span_s > LONGEST_SNOOZE_S)
        return error_usage(err, "--for takes at most 36500 days; waste.exempt.users is for ever");
    if (!users.count)
        return error_usage(err, "USER is missing: whom to leave alone");
    if (request_ledger(request, LEDGER_SNOOZE, &ledger, err) < 0 ||
        find_users(request, doc, ledger, &users, err) < 0)
        return -1;
    table = DOCUMENT_TABLE(doc, "log", log_columns);
    table->detail = true;
    VECTOR_EACH (user, users) {
        struct entry *entry = ARENA_NEW(request->arena, struct entry);

        *entry = (struct entry){.time = request->now,
                                .user = *user,
                                .by = request->caller,
                                .detail = args_text(&request->args, "reason"),
                                .snooze_until = request->now + span_s};
        if (ledger_add(ledger, entry, err) < 0)
            return -1;
        add_entry(table, entry);
        if (span_s)
            document_text(doc, "%s gets no mail until %s.", *user,
                          time_format(request->arena, entry->snooze_until));
        else
            document_text(doc, "%s may get mail again.", *user);
    }
    return 0;
}

const struct command outreach_log_command = {
    .name = "outreach log",
    .topic = TOPIC_WASTE,
    .summary = "every mail and snooze in the ledger",
    .description = "Lists the ledger, oldest first. A mail whose fate is unknown is shown as such, "
                   "and counts as sent.",
    .params =
        (const struct param[]){
            {"user", PARAM_LIST, "USER", .letter = 'u', .flags = PARAM_POSITIONAL,
             .help = "only these users"},
            {"since", PARAM_TIME, "TIME", .help = "only from this time on"},
            {0},
        },
    .groups = PARAM_GROUPS(&ledger_params, &history_params),
    .examples =
        EXAMPLES({"outreach log", "all of it"}, {"outreach log lynx", "one person's mails"}),
    .build = build_log,
};

const struct command outreach_snooze_command = {
    .name = "outreach snooze",
    .topic = TOPIC_WASTE,
    .summary = "write to a person no more for a while",
    .description = "Records in the ledger that a person gets no mail, and is left out of their "
                   "PI's summary, for some days. A later snooze replaces it, so --for 0 ends it.",
    .params =
        (const struct param[]){
            {"user", PARAM_LIST, "USER",
             .flags = PARAM_POSITIONAL | PARAM_REPEATED | PARAM_REQUIRED,
             .help = "whom to leave alone"},
            {"for", PARAM_DURATION, "DAYS", .bare_unit_s = DAY_S, .flags = PARAM_REQUIRED,
             .help = "for how many days"},
            {"reason", PARAM_TEXT, "TEXT", .help = "a note for the log"},
            {"userlist", PARAM_PATH, "FILE", .help = "a CSV that gives users' addresses"},
            {0},
        },
    .groups = PARAM_GROUPS(&ledger_params, &history_params),
    .examples = EXAMPLES({"outreach snooze lynx --for 30 --reason thesis", "a month of quiet"},
                         {"outreach snooze lynx --for 0", "end it"}),
    .build = build_snooze,
};
