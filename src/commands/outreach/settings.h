/* How a site writes to people: its configuration, and the options that override it. */
#pragma once

#include "request/command.h"

struct outreach_settings {
    const char *sender, *sender_name, *reply_to; /* each may be NULL */
    const char *staff_address;                   /* may be NULL */
    const char *cluster, *signature, *help_url;  /* for the text; the last may be NULL */
    const char *style;
    const char *templates;    /* a folder, or NULL */
    const char *userlist;     /* a file, or NULL */
    const char *domain;       /* may be NULL */
    const char *rule_options; /* as they were given, each after a space */
    bool pi_summary, staff_summary;

    int64_t cool_down_s;
    int64_t max_mails;
    int64_t stale_after_s;
    unsigned working_days; /* bits, from Sunday */
    text_list holidays;    /* YYYY-MM-DD */
};

/* What shapes a mail; how often people get one; and where that is recorded. */
extern const struct param_group mail_params, pace_params, ledger_params;

int outreach_settings_read(const struct request *request, struct outreach_settings *settings,
                           struct error *err);
bool is_working_day(struct arena *arena, const struct outreach_settings *settings, int64_t time);
