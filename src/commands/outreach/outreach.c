/* Turns findings into mail: shows who is due, drafts, and with --send sends. */
#include "base/clock.h"
#include "base/text.h"
#include "commands/outreach/drafts.h"
#include "commands/outreach/holders.h"
#include "commands/outreach/ledger_source.h"
#include "commands/outreach/send.h"
#include "commands/waste/idle_now.h"
#include "commands/waste/waste.h"

enum { MOST_NAMED = 20, SHOWN_RECIPIENTS = 60 };

static const struct column recipient_columns[] = {
    {"user", COLUMN_TEXT, 0, "who has findings, or leads a group that has"},
    {"role", COLUMN_TEXT, COLUMN_DETAIL, "user, holder, pi or staff"},
    {"name", COLUMN_TEXT, COLUMN_DETAIL, "their name, from the list"},
    {"address", COLUMN_TEXT, 0, "where their mail goes"},
    {"status", COLUMN_TEXT, 0, "whether they are written to, or why not"},
    {"jobs", COLUMN_COUNT, 0, "their flagged jobs"},
    {"gpu_hours", COLUMN_NUMBER, COLUMN_DETAIL, "GPU hours held by them"},
    {"wasted_gpu_hours", COLUMN_NUMBER, 0, "the part that went unused"},
    {"contended_gpu_hours", COLUMN_NUMBER, COLUMN_MINOR, "estimate: the part while others waited"},
    {"wasted_cpu_hours", COLUMN_NUMBER, COLUMN_DETAIL, "unused core hours"},
    {"rules", COLUMN_TEXT, COLUMN_MINOR, "the findings that the mail tells of"},
    {"detail", COLUMN_TEXT, COLUMN_MINOR | COLUMN_OPTIONAL | COLUMN_PROSE, "more on the status"},
    {"last_mail", COLUMN_TIME, COLUMN_DETAIL, "when they were last written to, before this run"},
};

struct outreach {
    struct outreach_settings settings;
    struct mail_templates templates;
    struct address_book book;
    struct waste waste;
    struct plan plan;
    struct writer writer;
};

/* All that a site can have got wrong, before the history is read. */
static int read_setup(struct request *request, struct document *doc, struct outreach *outreach,
                      struct error *err)
{
    struct outreach_settings *settings = &outreach->settings;
    text_list warnings = {0};

    if (outreach_settings_read(request, settings, err) < 0 ||
        mail_templates_load(request->arena, settings->templates, &outreach->templates, err) < 0)
        return -1;
    outreach->book = (struct address_book){.domain = settings->domain};
    if (settings->userlist &&
        address_book_read(request->arena, settings->userlist, &outreach->book, &warnings, err) < 0)
        return -1;
    for (size_t i = 0; !request->scope && i < warnings.count && i < MOST_NAMED; i++)
        document_note(doc, "%s", warnings.items[i]);
    return 0;
}

static int plan_idle(struct request *request, struct document *doc, struct plan *plan,
                     struct error *err)
{
    struct table *idle;

    if (args_given(&request->args, "pi-summary"))
        return error_usage(err, "--now writes only to the holders; leave out --pi-summary");
    if (idle_now_find(request, doc, &idle, err) < 0)
        return -1;
    idle->detail = true;
    plan->idle = idle;
    plan->waste = NULL;
    plan_holders(plan);
    plan_finish(plan);
    return 0;
}

static int make_plan(struct request *request, struct document *doc, struct outreach *outreach,
                     const struct ledger *ledger, struct error *err)
{
    struct plan *plan = &outreach->plan;
    text_list unled = {0};

    *plan = (struct plan){.arena = request->arena,
                          .settings = &outreach->settings,
                          .waste = &outreach->waste,
                          .ledger = ledger,
                          .book = &outreach->book,
                          .now = request->now};
    if (args_switch(&request->args, "now"))
        return plan_idle(request, doc, plan, err);
    if (waste_open(request, doc, &outreach->waste, err) < 0)
        return -1;
    plan_users(plan);
    if (outreach->settings.pi_summary &&
        (budgets_read(request, outreach->waste.history, outreach->waste.history->filter.account,
                      &plan->budgets, err) < 0 ||
         plan_pis(plan, config_get(request->config, "pis"), &unled, err) < 0))
        return -1;
    if (unled.count)
        document_note(doc, "No PI is named under 'pis' in the configuration for: %s.",
                      text_join_some(request->arena, &unled, MOST_NAMED));
    plan_finish(plan);
    return 0;
}

static void fill_recipients(struct table *table, const struct plan *plan)
{
    static const char *const hours[] = {"gpu_hours", "wasted_gpu_hours", "contended_gpu_hours",
                                        "wasted_cpu_hours"};

    VECTOR_EACH (letter, plan->letters) {
        const struct table *people = letter->role == ROLE_USER ? plan->waste->people : NULL;

        table_put_text(table, letter->user);
        table_put_text(table, role_names[letter->role]);
        table_put_text(table, letter->contact.full_name);
        table_put_text(table, letter->contact.address);
        table_put_text(table, status_names[letter->status]);
        table_put_integer(table, letter_jobs(plan, letter));
        for (size_t i = 0; i < ARRAY_LEN(hours); i++) {
            if (people)
                table_put_real(table, table_real(people, letter->person, hours[i]));
            else
                table_put_unknown(table);
        }
        table_put_text(table, letter->rules);
        table_put_text(table, letter->detail);
        table_put_integer(table, letter->last_mail);
        if (letter->role == ROLE_PI || letter->role == ROLE_STAFF)
            table->columns[table_find_column(table, "role")].flags = 0;
    }
    for (size_t i = 0; plan->idle && i < ARRAY_LEN(hours); i++)
        table->columns[table_find_column(table, hours[i])].flags = COLUMN_DETAIL;
}

static void note_exceptions(struct document *doc, const struct plan *plan)
{
    text_list unreachable = {0};

    VECTOR_EACH (letter, plan->letters) {
        if (letter->status == STATUS_NO_ADDRESS)
            *VECTOR_PUSH(doc->arena, unreachable) = letter->user;
        if (letter->status == STATUS_REFUSED)
            document_note(doc, "The mail for %s was refused, and is still due: %s", letter->user,
                          letter->detail);
        doc->failed |= letter->status == STATUS_REFUSED;
    }
    if (unreachable.count)
        document_note(doc, "No address for %s%s.",
                      text_join_some(doc->arena, &unreachable, MOST_NAMED),
                      plan->settings->userlist || plan->settings->domain
                          ? ""
                          : "; give --userlist FILE or --domain DOMAIN");
}

/* A mistake in these would show only after the mail had gone. */
static int check_output(const struct request *request, struct error *err)
{
    const struct args *args = &request->args;
    const struct shape shape = {args_text(args, "table"), args_text(args, "columns"),
                                args_text(args, "sort"), UNKNOWN};
    struct document *trial = document_create(request->arena, "outreach", request->now);

    if (args_given(args, "limit"))
        return error_usage(err, "--limit would only shorten the table; --max-mails limits mail");
    DOCUMENT_TABLE(trial, "recipients", recipient_columns);
    return document_shape(trial, &shape, err);
}

static int prepare_sending(const struct request *request, const struct outreach *outreach,
                           struct sending *sending, struct error *err)
{
    if (request->demo_store)
        return error_usage(err, "no mail is sent from --demo; --email shows it");
    if (sending->rehearse_to && !address_is_valid(sending->rehearse_to))
        return error_usage(err, "--to takes one address, not '%s'", sending->rehearse_to);
    if (check_output(request, err) < 0 ||
        mailer_configure(request->arena, request->config, &sending->mailer, err) < 0)
        return -1;
    if (!outreach->settings.sender)
        return error_set(err, "--send needs a sender: give --sender, or set outreach.sender");
    return 0;
}

static void send_due(struct document *doc, struct outreach *outreach, const struct sending *sending)
{
    struct plan *plan = &outreach->plan;
    struct error stop = {0};

    if (!sending->rehearse_to && !is_working_day(doc->arena, plan->settings, plan->now)) {
        document_note(doc, "No mail is sent today: %s is not a working day.",
                      time_format_as(doc->arena, plan->now, "%A %-d %B"));
    } else if (send_letters(plan, &outreach->writer, sending, &stop) < 0) {
        document_note(doc, "Sending stopped: %s. The next run goes on from here.", stop.text);
        doc->failed = true;
    }
}

static void add_results(struct request *request, struct document *doc,
                        const struct outreach *outreach)
{
    struct table *recipients = DOCUMENT_TABLE(doc, "recipients", recipient_columns);
    bool sends = args_switch(&request->args, "send");

    doc->main_table = recipients;
    recipients->when_empty =
        outreach->plan.idle ? outreach->plan.idle->when_empty : "Nobody has a finding.";
    recipients->preview_rows = sends ? 0 : SHOWN_RECIPIENTS;
    fill_recipients(recipients, &outreach->plan);
    note_exceptions(doc, &outreach->plan);
    if (outreach->plan.letters.count)
        document_text(doc, "In all: %s.%s", plan_describe(&outreach->plan),
                      sends ? ""
                            : " Nothing was sent: --email shows the mails, and --send sends them.");
    if (outreach->plan.idle)
        return;
    document_add_table(doc, outreach->waste.findings)->detail = true;
    if (text_equal(args_text(&request->args, "table"), "jobs"))
        waste_add_jobs(request, doc, &outreach->waste);
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    const struct args *args = &request->args;
    struct sending sending = {.rehearse_to = args_text(args, "to"), .by = request->caller};
    bool sends = args_switch(args, "send"), shows = args_switch(args, "email");
    const char *folder = args_text(args, "out-dir");
    struct outreach outreach;

    if (args_switch(args, "list-rules"))
        return waste_list_rules(request, doc, err);
    if (sending.rehearse_to && !sends)
        return error_usage(err, "--to goes with --send, to rehearse");
    doc->title = "Outreach";
    if (read_setup(request, doc, &outreach, err) < 0 ||
        (sends && prepare_sending(request, &outreach, &sending, err) < 0) ||
        request_ledger(request, sends && !sending.rehearse_to ? LEDGER_SEND : LEDGER_READ,
                       &sending.ledger, err) < 0 ||
        make_plan(request, doc, &outreach, sending.ledger, err) < 0 ||
        (sends && outreach.plan.waste &&
         send_check_history(&outreach.plan, args_given(args, "db"), err) < 0))
        return -1;
    if (sends || shows || folder)
        writer_open(&outreach.plan, &outreach.templates, &outreach.writer);
    if (folder && drafts_save(doc, &outreach.writer, folder, err) < 0)
        return -1;
    if (shows) {
        drafts_show(doc, &outreach.writer);
        document_section(doc, "Recipients");
    }
    if (sends)
        send_due(doc, &outreach, &sending);
    add_results(request, doc, &outreach);
    return 0;
}

static int build_preview(struct request *request, struct document *doc, struct error *err)
{
    struct outreach outreach;

    doc->title = "Mail previews";
    if (read_setup(request, doc, &outreach, err) < 0)
        return -1;
    outreach.settings.pi_summary = outreach.settings.staff_summary = false;
    if (make_plan(request, doc, &outreach, ledger_in_memory(request->arena), err) < 0)
        return -1;
    writer_open(&outreach.plan, &outreach.templates, &outreach.writer);
    if (!outreach.plan.letters.count)
        document_text(doc, "Nobody has a finding.");
    drafts_show(doc, &outreach.writer);
    return 0;
}

const struct command outreach_command = {
    .name = "outreach",
    .topic = TOPIC_WASTE,
    .summary = "write to people about their findings, fairly",
    .description =
        "Turns the findings of 'muster waste' into one mail for each person, and shows who would "
        "be written to. Only --send sends.\n"
        "A ledger that all senders share keeps anyone from being written to twice, too often, or "
        "about the same "
        "jobs. Mail goes out on working days only, and never on a stale history or from --demo.",
    .params =
        (const struct param[]){
            {"email", PARAM_SWITCH, .help = "print the mails"},
            {"out-dir", PARAM_PATH, "DIR", .help = "write the mails there, as .eml files"},
            {"send", PARAM_SWITCH, .flags = PARAM_LOCAL, .help = "send the mails that are due"},
            {"to", PARAM_TEXT, "ADDRESS", .flags = PARAM_LOCAL,
             .help = "with --send: rehearse, by sending all there and recording nothing"},
            {"pi-summary", PARAM_SWITCH, .help = "also write to each PI about their group"},
            {"staff-summary", PARAM_SWITCH, .help = "also tell staff what this run did"},
            NOW_PARAMS("write about the idle GPUs of running jobs, once for each job"),
            LIST_RULES_PARAM,
            {0},
        },
    .groups = PARAM_GROUPS(&mail_params, &pace_params, &ledger_params, WASTE_PARAM_GROUPS),
    .examples = EXAMPLES({"outreach --userlist users.csv", "who would be written to"},
                         {"outreach --email --user lynx", "read one mail"},
                         {"outreach --send --to staff@example.org", "rehearse"},
                         {"outreach --send", "send, as a daily cron job would"},
                         {"outreach --now", "who would be told of GPUs that are idle at present"}),
    .build = build,
};

const struct command outreach_preview_command = {
    .name = "outreach preview",
    .topic = TOPIC_WASTE,
    .summary = "the mail that each person with findings would get",
    .description = "Shows the mails, whoever is due. It neither reads the ledger nor can send.",
    .groups = PARAM_GROUPS(&mail_params, WASTE_PARAM_GROUPS),
    .examples = EXAMPLES({"outreach preview --me", "what staff would write to you"},
                         {"outreach preview --style short", "the short style"}),
    .is_view = true,
    .build = build_preview,
};
