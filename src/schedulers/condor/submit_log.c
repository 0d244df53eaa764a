/* A job's event log, which outlasts the queue and the history. An event is a line such as
 * "005 (041.003.000) 2026-03-01 14:30:00 Job terminated.", indented details, and "...". */
#include "base/clock.h"
#include "base/text.h"
#include "schedulers/condor/submit.h"

#include <string.h>
#include <sys/param.h>

enum {
    EXECUTING = 1,
    EVICTED = 4,
    TERMINATED = 5,
    GREW = 6,
    ABORTED = 9,
    HELD = 12,
    RELEASED = 13
};
enum { HOLD_OUT_OF_RESOURCES = 34, HOLD_JOB_DURATION = 46, HOLD_EXECUTE_DURATION = 47 };
enum { TIME_LENGTH = 19, SIGNAL_EXIT_BASE = 128 };

struct event {
    int64_t code;
    const char *id;
    int64_t time;
    const char *text; /* all of it */
};

const char *condor_hold_state(int64_t code, const char *reason)
{
    if (code == HOLD_JOB_DURATION || code == HOLD_EXECUTE_DURATION)
        return "TIMEOUT";
    if (!reason && code == HOLD_OUT_OF_RESOURCES)
        return "OUT_OF_MEMORY";
    if (reason && strcasestr(reason, "memory") &&
        (code == HOLD_OUT_OF_RESOURCES || strcasestr(reason, "exceed") || strstr(reason, " over ")))
        return "OUT_OF_MEMORY";
    return "HELD";
}

const char *condor_removal_state(const char *held_state, const char *reason)
{
    if (text_in_list("TIMEOUT,OUT_OF_MEMORY", held_state))
        return held_state; /* why it was held says more */
    return reason && strstr(reason, "> MusterLimit") ? "TIMEOUT" : "CANCELLED";
}

static int read_event(struct arena *arena, const char *text, struct event *event)
{
    const char *at = text, *stamp;
    int64_t cluster, process;

    if (digits_scan(&at, &event->code) < 0 || !(at = text_after(at, " (")) ||
        digits_scan(&at, &cluster) < 0 || !(at = text_after(at, ".")) ||
        digits_scan(&at, &process) < 0 || !(stamp = strstr(at, ") ")))
        return -1;
    stamp += 2;
    event->id = arena_printf(arena, "%lld.%lld", (long long)cluster, (long long)process);
    event->text = text;
    if (time_parse(arena_strndup(arena, stamp, strnlen(stamp, TIME_LENGTH)), &event->time) < 0)
        event->time = UNKNOWN;
    return 0;
}

static int64_t number_after(const char *text, const char *words)
{
    const char *at = strstr(text, words);
    int64_t number;

    if (at)
        at += strlen(words);
    return at && digits_scan(&at, &number) == 0 ? number : UNKNOWN;
}

/* What follows WORDS, up to one of ENDS; or NULL. */
static const char *text_between(struct arena *arena, const char *text, const char *words,
                                const char *ends)
{
    const char *at = strstr(text, words);

    if (!at)
        return NULL;
    at += strlen(words);
    return arena_strndup(arena, at, strcspn(at, ends));
}

static void read_termination(struct arena *arena, const char *text, struct task_status *status)
{
    int64_t signal = number_after(text, "Abnormal termination (signal ");

    status->exit_code = known(signal) && signal < SIGNAL_EXIT_BASE
                            ? SIGNAL_EXIT_BASE + signal
                            : number_after(text, "(return value ");
    status->state = status->exit_code == 0 ? "COMPLETED" : "FAILED";
    status->reason =
        known(signal) ? arena_printf(arena, "killed by signal %lld", (long long)signal) : NULL;
}

static void read_removal(struct arena *arena, const char *text, struct task_status *status)
{
    const char *reason = text_between(arena, text, "\n\t", "\n");

    status->state = condor_removal_state(status->state, reason);
    if (text_equal(status->state, "CANCELLED"))
        status->reason = reason;
}

static void apply(struct arena *arena, const struct event *event, struct task_status *status)
{
    switch (event->code) {
    case EXECUTING:
        status->state = "RUNNING";
        status->start_time = event->time;
        status->end_time = status->exit_code = UNKNOWN;
        status->node = text_between(arena, event->text, "alias=", "&>");
        return;
    case GREW:
        status->mem_used_bytes =
            MAX(status->mem_used_bytes, known_product(number_after(event->text, "\n\t"), MIB));
        return;
    case EVICTED:
    case RELEASED:
        status->state = "PENDING";
        status->reason = NULL;
        return;
    case TERMINATED:
        read_termination(arena, event->text, status);
        break;
    case ABORTED:
        read_removal(arena, event->text, status);
        break;
    case HELD:
        status->reason = text_between(arena, event->text, "\n\t", "\n");
        status->state = condor_hold_state(number_after(event->text, "\tCode "), status->reason);
        break;
    default:
        return;
    }
    status->end_time = known_or(status->end_time, event->time);
}

void condor_read_log(struct arena *arena, char *text, struct task_status *status)
{
    const char *wanted = status->id;

    /* An event without its closing line is still being written. */
    for (char *end; (end = strstr(text, "\n...\n")); text = end + strlen("\n...\n")) {
        struct event event;

        *end = '\0';
        if (read_event(arena, text, &event) < 0 || (wanted && !text_equal(event.id, wanted)))
            continue;
        status->id = event.id;
        status->state = status->state ? status->state : "PENDING";
        apply(arena, &event, status);
    }
}
