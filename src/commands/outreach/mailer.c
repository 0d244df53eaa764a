#include "commands/outreach/mailer.h"

#include "base/file.h"
#include "base/libcurl.h"
#include "base/process.h"
#include "base/secret.h"
#include "base/text.h"
#include "commands/outreach/smtp.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>
#include <unistd.h>

enum { SUBMISSION_PORT = 587, IMPLICIT_TLS_PORT = 465, RELAY_PORT = 25, SHELL_SIGNAL_BASE = 128 };

const struct config_key mailer_config_keys[] = {
    {"outreach.sendmail", CONFIG_TEXT, "the program that takes mail, such as /usr/sbin/sendmail"},
    {"outreach.smtp.host", CONFIG_TEXT, "the server that takes mail"},
    {"outreach.smtp.port", CONFIG_INTEGER, "its port (587; 465 for implicit TLS, 25 for none)"},
    {"outreach.smtp.tls", CONFIG_TEXT, "starttls, implicit or none (starttls)"},
    {"outreach.smtp.ca_file", CONFIG_TEXT, "certificates to trust in place of the system's"},
    {"outreach.smtp.user", CONFIG_TEXT, "the name to log in with"},
    {"outreach.smtp.password_file", CONFIG_TEXT,
     "a private file that holds the password; else it is " SMTP_PASSWORD_VARIABLE},
    {"outreach.timeout", CONFIG_DURATION, "how long handing over one mail may take (60s)"},
    {0},
};

static int read_password(struct arena *arena, const struct config *config, struct mailer *mailer,
                         struct error *err)
{
    mailer->password = getenv(SMTP_PASSWORD_VARIABLE);
    if (secret_read(arena, config, "outreach.smtp.password_file", &mailer->password, err) < 0)
        return -1;
    if (!mailer->password || !*mailer->password)
        return error_set(err, "outreach.smtp.user needs a password: put it in "
                              "outreach.smtp.password_file or " SMTP_PASSWORD_VARIABLE);
    return 0;
}

static int configure_smtp(struct arena *arena, const struct config *config, const char *host,
                          struct mailer *mailer, struct error *err)
{
    const char *tls = config_text(config, "outreach.smtp.tls", "starttls");
    bool is_implicit = text_equal(tls, "implicit");
    int64_t usual_port = is_implicit ? IMPLICIT_TLS_PORT : SUBMISSION_PORT;

    if (!text_in_list("starttls,implicit,none", tls))
        return error_set(err, "outreach.smtp.tls takes starttls, implicit or none, not '%s'", tls);
    if (strpbrk(host, "/@?# ") || (*host != '[' && strchr(host, ':')))
        return error_set(err, "outreach.smtp.host takes only a host's name; the port, the user "
                              "and the password have keys of their own");
    mailer->needs_tls = !text_equal(tls, "none");
    mailer->url = arena_printf(
        arena, "%s://%s:%" PRId64, is_implicit ? "smtps" : "smtp", host,
        config_integer(config, "outreach.smtp.port", mailer->needs_tls ? usual_port : RELAY_PORT));
    mailer->ca_file = config_text(config, "outreach.smtp.ca_file", NULL);
    mailer->user = config_text(config, "outreach.smtp.user", NULL);
    if (mailer->user && !mailer->needs_tls)
        return error_set(err,
                         "a password is never sent without TLS, and outreach.smtp.tls is none");
    if (mailer->user && read_password(arena, config, mailer, err) < 0)
        return -1;
    return libcurl_load(err) ? 0 : -1;
}

int mailer_configure(struct arena *arena, const struct config *config, struct mailer *mailer,
                     struct error *err)
{
    const char *host = config_text(config, "outreach.smtp.host", NULL);
    const char *program = config_text(config, "outreach.sendmail", NULL);

    *mailer = (struct mailer){.timeout_s = config_integer(config, "outreach.timeout", 60)};
    if (!host == !program)
        return error_set(err,
                         "--send needs either outreach.smtp.host or outreach.sendmail in the "
                         "configuration%s",
                         host ? ", not both" : "");
    if (mailer->timeout_s == 0)
        return error_set(err, "outreach.timeout must be more than 0");
    if (host)
        return configure_smtp(arena, config, host, mailer, err);
    mailer->sendmail = strchr(program, '/') ? program : program_find(arena, program);
    if (!mailer->sendmail || access(mailer->sendmail, X_OK) < 0)
        return error_set(err, "cannot run outreach.sendmail, '%s'", program);
    return 0;
}

static enum fate run_sendmail(struct arena *arena, const struct mailer *mailer,
                              const struct message *message, const char **detail)
{
    const struct environment_change secrets = {.drop_prefixes = WORDS(SMTP_PASSWORD_VARIABLE)};
    struct process process = {
        .argv = WORDS(mailer->sendmail, "-i", "-f", message->from, "--", message->to),
        .environment = &secrets,
        .input = text_replace(arena, message_encode(arena, message), "\r\n", "\n"),
    };

    if (process_run(arena, &process, (double)mailer->timeout_s))
        return FATE_SENT;
    *detail = process.failure;
    if (text_starts(process.failure, "cannot run "))
        return FATE_FAILED;
    if (process.exit_status < 0 || process.exit_status > SHELL_SIGNAL_BASE)
        return FATE_UNKNOWN; /* killed, perhaps after it had queued the mail */
    return process.exit_status == EX_CONFIG ? FATE_FAILED : FATE_REFUSED;
}

enum fate mailer_send(struct arena *arena, const struct mailer *mailer,
                      const struct message *message, const char **detail)
{
    *detail = NULL;
    return (mailer->sendmail ? run_sendmail : smtp_send)(arena, mailer, message, detail);
}
