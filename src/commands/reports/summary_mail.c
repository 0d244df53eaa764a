#include "commands/reports/summary_mail.h"

#include "base/clock.h"
#include "base/text.h"
#include "commands/outreach/ledger_source.h"
#include "commands/outreach/mailer.h"
#include "commands/outreach/settings.h"
#include "document/render.h"

#include <math.h>

enum { MAIL_WIDTH = 76 };

static int render(struct arena *arena, const struct document *doc, const struct renderer *renderer,
                  const char **text, struct error *err)
{
    char *bytes = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&bytes, &length);
    int rc;

    if (!out)
        return error_system(err, "cannot write the mail");
    rc = renderer->render(doc, &(struct render_options){.width = MAIL_WIDTH, .ascii = true}, out,
                          err);
    for (size_t i = 0; renderer == &terminal_renderer && i < doc->notes.count; i++)
        fprintf(out, "\nNote: %s\n", doc->notes.items[i]);
    if (fclose(out) != 0 && rc == 0)
        rc = error_system(err, "cannot write the mail");
    *text = arena_adopt(arena, bytes);
    return rc;
}

/* A period is mailed only once, so its figures must be final. */
static int check_complete(const struct request *request, const struct history *history,
                          struct error *err)
{
    struct window window = history->window;
    int64_t fed_until = history->store ? history->store->fed_until : UNKNOWN;
    int64_t end = coverage_extent(history->coverage).until;

    if (!known(end))
        return error_set(err, "no mail is sent: the history has nothing of this period");
    if (known(fed_until) ? fed_until < window.until
                         : end < window.until - COVERAGE_LEAST_GAP_DAYS * DAY_S)
        return error_set(
            err,
            "no mail is sent: %s ends on %s, before the period does; run 'muster ingest' first",
            history->source, time_format(request->arena, end));
    return 0;
}

/* What the ledger has in place of a user: the same for the same cluster, period and filters. */
static const char *ledger_key(struct arena *arena, const struct history *history,
                              const char *cluster)
{
    const char *filters = filter_describe(arena, &history->filter);

    return arena_printf(arena, "summary of %s %s/%s%s%s", cluster,
                        time_format_as(arena, history->window.since, "%Y-%m-%d"),
                        time_format_as(arena, history->window.until, "%Y-%m-%d"),
                        filters ? " " : "", filters ? filters : "");
}

static int send_once(struct request *request, const struct message *message, const char *key,
                     const char **outcome, struct error *err)
{
    struct arena *arena = request->arena;
    struct entry *entry = ARENA_NEW(arena, struct entry);
    const struct entry *earlier;
    struct ledger *ledger;
    struct mailer mailer;
    const char *detail;
    enum fate fate;

    if (mailer_configure(arena, request->config, &mailer, err) < 0 ||
        request_ledger(request, LEDGER_SEND, &ledger, err) < 0)
        return -1;
    earlier = ledger_last_mail(ledger, ROLE_STAFF, key);
    if (earlier) {
        *outcome =
            arena_printf(arena, "This period's summary %s mailed on %s, and is not sent again.",
                         earlier->fate == FATE_SENT ? "was" : "may have been",
                         time_format(arena, earlier->time));
        return 0;
    }
    *entry = (struct entry){.time = request->now,
                            .user = key,
                            .by = request->caller,
                            .snooze_until = UNKNOWN,
                            .role = ROLE_STAFF,
                            .id = message->id,
                            .address = message->to,
                            .jobs = UNKNOWN,
                            .wasted_gpu_hours = NAN};
    if (ledger_add(ledger, entry, err) < 0)
        return -1;
    fate = mailer_send(arena, &mailer, message, &detail);
    if (ledger_settle(ledger, entry, fate, detail, err) < 0)
        return -1;
    if (fate != FATE_SENT)
        return error_set(err, "the mail to %s %s: %s", message->to,
                         fate == FATE_UNKNOWN ? "may or may not have gone out" : "was not sent",
                         detail);
    *outcome = arena_printf(arena, "This summary was mailed to %s.", message->to);
    return 0;
}

int summary_mail(struct request *request, const struct document *doc, const struct history *history,
                 const char **outcome, struct error *err)
{
    struct arena *arena = request->arena;
    struct outreach_settings settings;
    struct message message;

    if (request->demo_store)
        return error_usage(err, "--mail cannot go with --demo, whose cluster is made up");
    if (outreach_settings_read(request, &settings, err) < 0)
        return -1;
    if (!settings.staff_address || !settings.sender)
        return error_set(
            err, "--mail needs outreach.staff_address and outreach.sender in the configuration");
    message =
        (struct message){.from = settings.sender,
                         .from_name = settings.sender_name,
                         .to = settings.staff_address,
                         .reply_to = settings.reply_to,
                         .subject = arena_printf(arena, "%s on %s", doc->title, settings.cluster),
                         .id = message_new_id(arena, settings.sender, request->now),
                         .time = request->now};
    if (check_complete(request, history, err) < 0 ||
        render(arena, doc, &terminal_renderer, &message.text, err) < 0 ||
        render(arena, doc, &html_renderer, &message.html, err) < 0)
        return -1;
    return send_once(request, &message, ledger_key(arena, history, settings.cluster), outcome, err);
}
