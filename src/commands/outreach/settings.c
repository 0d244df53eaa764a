#include "commands/outreach/settings.h"

#include "assess/waste/policy.h"
#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "import/address_book.h"
#include "request/waste_rules.h"

#include <string.h>
#include <strings.h>

enum { MONDAY_TO_FRIDAY = 0x3e, DEFAULT_MAX_MAILS = 50 };

const struct config_key outreach_config_keys[] = {
    {"outreach.sender", CONFIG_TEXT, "the address that mail comes from"},
    {"outreach.sender_name", CONFIG_TEXT, "the name beside it"},
    {"outreach.reply_to", CONFIG_TEXT, "the address for replies, if it is another"},
    {"outreach.staff_address", CONFIG_TEXT, "the address that gets the summary for staff"},
    {"outreach.cluster", CONFIG_TEXT, "what mails call the cluster ('the cluster')"},
    {"outreach.signature", CONFIG_TEXT, "the lines that end a mail"},
    {"outreach.help_url", CONFIG_TEXT, "a page that mails point to"},
    {"outreach.style", CONFIG_TEXT, "full or short (full)"},
    {"outreach.templates", CONFIG_TEXT, "a folder of templates that replace the built-in ones"},
    {"outreach.userlist", CONFIG_TEXT, "a CSV file of users, names and addresses"},
    {"outreach.domain", CONFIG_TEXT, "USER@DOMAIN reaches those whom the list does not have"},
    {"outreach.pi_summary", CONFIG_SWITCH, "write to the PIs of 'pis' too (false)"},
    {"outreach.staff_summary", CONFIG_SWITCH, "tell staff of each run that sends (false)"},
    {"outreach.cool_down_days", CONFIG_NUMBER, "the fewest days between a person's mails (14)"},
    {"outreach.max_mails", CONFIG_INTEGER, "the most mails in one run (50)"},
    {"outreach.stale_after_days", CONFIG_NUMBER, "no mail goes out on a history this old (3)"},
    {"outreach.working_days", CONFIG_LIST, "the days on which mail goes out (mon to fri)"},
    {"outreach.holidays", CONFIG_LIST, "dates on which none does, as YYYY-MM-DD"},
    {"outreach.ledger", CONFIG_TEXT, "the ledger's folder (outreach/ in the store)"},
    {0},
};

const struct param_group mail_params = {
    "Mail",
    (const struct param[]){
        {"style", PARAM_CHOICE, .choices = "full,short", .help = "how much a mail says (full)"},
        {"userlist", PARAM_PATH, "FILE", .help = "a CSV with the columns user, first and email"},
        {"domain", PARAM_TEXT, "DOMAIN", .flags = PARAM_LOCAL,
         .help = "USER@DOMAIN reaches those whom the list does not have"},
        {"sender", PARAM_TEXT, "ADDRESS", .flags = PARAM_LOCAL, .help = "whom mail comes from"},
        {"templates", PARAM_PATH, "DIR", .help = "templates that replace the built-in ones"},
        {0},
    },
};

const struct param_group pace_params = {
    "Pace",
    (const struct param[]){
        {"cool-down", PARAM_DURATION, "DAYS", .bare_unit_s = DAY_S,
         .help = "the least time between a person's mails (14)"},
        {"max-mails", PARAM_INTEGER, "N", .help = "the most mails in one run (50)"},
        {0},
    },
};

const struct param_group ledger_params = {
    "Ledger",
    (const struct param[]){
        {"ledger", PARAM_PATH, "DIR", .help = "the folder that records mails and snoozes"},
        {0},
    },
};

static const char *const day_names[] = {"sunday",   "monday", "tuesday", "wednesday",
                                        "thursday", "friday", "saturday"};

static const char *text_setting(const struct request *request, const char *name,
                                const char *fallback)
{
    if (args_given(&request->args, name))
        return args_text(&request->args, name);
    return config_text(request->config, arena_printf(request->arena, "outreach.%s", name),
                       fallback);
}

static bool switch_setting(const struct request *request, const char *name)
{
    if (args_given(&request->args, name))
        return args_switch(&request->args, name);
    return config_switch(request->config, arena_printf(request->arena, "outreach.%s", name), false);
}

static const char *given_rule_options(const struct request *request)
{
    const char *options = "";

    for (const struct param *param = rule_params.params; param->name; param++) {
        VECTOR_EACH (arg, request->args.given) {
            if (arg->param == param)
                options = arena_printf(request->arena, "%s --%s %s", options, param->name,
                                       shell_quote(request->arena, arg->text));
        }
    }
    return options;
}

static int64_t days_setting_s(const struct config *config, const char *key, double fallback)
{
    double days = config_number(config, key, fallback);

    return (int64_t)((days < INT32_MAX ? days : INT32_MAX) * (double)DAY_S);
}

static int read_calendar(const struct request *request, struct outreach_settings *settings,
                         struct error *err)
{
    text_list days = config_list(request->arena, request->config, "outreach.working_days");
    int64_t time;

    settings->working_days =
        config_get(request->config, "outreach.working_days") ? 0 : MONDAY_TO_FRIDAY;
    VECTOR_EACH (day, days) {
        size_t i = 0;

        while (i < ARRAY_LEN(day_names) &&
               (strlen(*day) < strlen("mon") || strncasecmp(day_names[i], *day, strlen(*day)) != 0))
            i++;
        if (i == ARRAY_LEN(day_names))
            return error_set(err, "outreach.working_days takes mon, tue and so on, not '%s'", *day);
        settings->working_days |= 1U << i;
    }
    settings->holidays = config_list(request->arena, request->config, "outreach.holidays");
    VECTOR_EACH (date, settings->holidays) {
        if (time_parse(*date, &time) < 0)
            return error_set(err, "outreach.holidays takes dates such as 2026-12-25, not '%s'",
                             *date);
        *date = time_format_as(request->arena, time, "%Y-%m-%d");
    }
    return 0;
}

static int check_addresses(const struct request *request, const struct outreach_settings *settings,
                           struct error *err)
{
    static const char *const names[] = {"sender", "reply_to", "staff_address"};

    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        const char *address = text_setting(request, names[i], NULL);

        if (address && !address_is_valid(address))
            return args_given(&request->args, names[i])
                       ? error_usage(err, "--%s takes one address, not '%s'", names[i], address)
                       : error_set(err, "outreach.%s takes one address, not '%s'", names[i],
                                   address);
    }
    if (settings->domain &&
        !address_is_valid(arena_printf(request->arena, "a@%s", settings->domain)))
        return error_usage(err, "'%s' is not a mail domain", settings->domain);
    if (settings->staff_summary && !settings->staff_address)
        return error_set(err, "the summary for staff needs outreach.staff_address in the "
                              "configuration");
    return 0;
}

int outreach_settings_read(const struct request *request, struct outreach_settings *settings,
                           struct error *err)
{
    const struct config *config = request->config;

    *settings = (struct outreach_settings){
        .sender = text_setting(request, "sender", NULL),
        .sender_name = text_setting(request, "sender_name", NULL),
        .reply_to = text_setting(request, "reply_to", NULL),
        .staff_address = text_setting(request, "staff_address", NULL),
        .cluster = config_text(config, "outreach.cluster", "the cluster"),
        .signature = text_setting(request, "signature", "The cluster's staff"),
        .help_url = text_setting(request, "help_url", NULL),
        .style = text_setting(request, "style", "full"),
        .templates = text_setting(request, "templates", NULL),
        .userlist = text_setting(request, "userlist", NULL),
        .domain = text_setting(request, "domain", NULL),
        .rule_options = given_rule_options(request),
        .pi_summary = switch_setting(request, "pi_summary"),
        .staff_summary = switch_setting(request, "staff_summary"),
        .cool_down_s = known_or(args_integer(&request->args, "cool-down"),
                                days_setting_s(config, "outreach.cool_down_days", 14)),
        .max_mails = known_or(args_integer(&request->args, "max-mails"),
                              config_integer(config, "outreach.max_mails", DEFAULT_MAX_MAILS)),
        .stale_after_s = days_setting_s(config, "outreach.stale_after_days", 3),
    };
    if (request->demo_store) { /* made-up people must never get real people's addresses */
        settings->userlist = args_text(&request->args, "userlist");
        settings->domain = args_given(&request->args, "domain") || settings->userlist
                               ? args_text(&request->args, "domain")
                               : "example.org";
        settings->sender = settings->sender ? settings->sender : "staff@example.org";
        settings->staff_address = "staff@example.org";
    }
    if (!text_in_list("full,short", settings->style))
        return error_set(err, "outreach.style takes full or short, not '%s'", settings->style);
    if (read_calendar(request, settings, err) < 0)
        return -1;
    return check_addresses(request, settings, err);
}

bool is_working_day(struct arena *arena, const struct outreach_settings *settings, int64_t time)
{
    const char *date = time_format_as(arena, time, "%Y-%m-%d");

    VECTOR_EACH (holiday, settings->holidays) {
        if (text_equal(*holiday, date))
            return false;
    }
    return settings->working_days & (1U << (*time_format_as(arena, time, "%w") - '0'));
}
