#include "commands/outreach/send.h"

#include "base/clock.h"

#include <math.h>

int send_check_history(const struct plan *plan, bool is_from_file, struct error *err)
{
    struct history *history = plan->waste->history;
    int64_t oldest_allowed = plan->now - plan->settings->stale_after_s, newest;

    if (!history->store && !is_from_file)
        return error_set(err, "no mail is sent without a store, since older jobs may clear people; "
                              "run 'muster ingest' first");
    if (history->widened)
        return error_set(err, "no mail is sent: the window holds no job, and these findings are "
                              "from all of the data");
    if (history_newest(history, plan->now, &newest, err) < 0)
        return -1;
    if (!known(newest))
        return error_set(err, "no mail is sent: %s has no dates, and so may be stale",
                         history->source);
    if (newest < oldest_allowed)
        return error_set(err,
                         "no mail is sent: %s is stale, with nothing after %s; bring it up to "
                         "date (outreach.stale_after_days is %g)",
                         history->source, time_format(plan->arena, newest),
                         (double)plan->settings->stale_after_s / (double)DAY_S);
    if (known(history->window.until) && history->window.until < oldest_allowed)
        return error_set(err, "no mail is sent: the window is stale, since it ended on %s",
                         time_format(plan->arena, history->window.until));
    return 0;
}

static struct entry *entry_of(const struct plan *plan, const struct letter *letter,
                              const struct message *message, const char *by)
{
    struct entry *entry = ARENA_NEW(plan->arena, struct entry);
    bool is_user = letter->role == ROLE_USER;
    const struct table *people = is_user ? plan->waste->people : NULL;

    *entry = (struct entry){
        .time = plan->now,
        .user = letter->user,
        .by = by,
        .snooze_until = UNKNOWN,
        .role = letter->role,
        .id = message->id,
        .address = message->to,
        .rules = letter->rules,
        .job_ids = letter->job_ids,
        .jobs = letter_jobs(plan, letter),
        .wasted_gpu_hours = is_user ? table_real(people, letter->person, "wasted_gpu_hours") : NAN,
    };
    return entry;
}

static int send_letter(const struct writer *writer, const struct sending *sending,
                       struct letter *letter, struct error *err)
{
    static const enum letter_status statuses[FATE_COUNT] = {[FATE_UNKNOWN] = STATUS_UNKNOWN,
                                                            [FATE_SENT] = STATUS_SENT,
                                                            [FATE_REFUSED] = STATUS_REFUSED,
                                                            [FATE_FAILED] = STATUS_FAILED};
    struct arena *arena = writer->plan->arena;
    struct message message = writer_write(writer, letter);
    struct entry *entry = entry_of(writer->plan, letter, &message, sending->by);
    enum fate fate;

    if (sending->rehearse_to) {
        message.subject = arena_printf(arena, "[rehearsal for %s] %s", message.to, message.subject);
        message.to = sending->rehearse_to;
        message.to_name = NULL;
    } else if (ledger_add(sending->ledger, entry, err) < 0) {
        return -1;
    }
    fate = mailer_send(arena, &sending->mailer, &message, &letter->detail);
    letter->status = fate == FATE_SENT && sending->rehearse_to ? STATUS_REHEARSED : statuses[fate];
    if (!sending->rehearse_to &&
        ledger_settle(sending->ledger, entry, fate, letter->detail, err) < 0)
        return -1;
    if (fate == FATE_FAILED)
        return error_set(err, "%s", letter->detail);
    /* A server that is silent about one mail may be so about all, and none could be sent again. */
    if (fate == FATE_UNKNOWN)
        return error_set(err, "the mail to %s may or may not have gone out (%s)", message.to,
                         letter->detail);
    return 0;
}

int send_letters(struct plan *plan, const struct writer *writer, const struct sending *sending,
                 struct error *err)
{
    int64_t sent = 0;

    VECTOR_EACH (letter, plan->letters) {
        if (letter->status != STATUS_DUE && letter->status != STATUS_OVER_CAP)
            continue;
        /* Refusals do not count, or a few dead addresses could use up the cap for ever. */
        if (letter->role != ROLE_STAFF && sent >= plan->settings->max_mails)
            continue;
        if (send_letter(writer, sending, letter, err) < 0)
            return -1;
        sent += letter->status != STATUS_REFUSED;
    }
    return 0;
}
