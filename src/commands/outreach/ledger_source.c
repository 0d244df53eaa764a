#include "commands/outreach/ledger_source.h"

#include "base/file.h"

#include <math.h>

static const struct demo_mail {
    int64_t days_ago;
    const char *user, *rules;
    enum fate fate;
    const char *detail;
} demo_mails[] = {
    {42, "lynx", "low-gpu-utilization", FATE_SENT, NULL},
    {42, "wolf", "idle-gpus", FATE_SENT, NULL},
    {42, "falcon", "never-used-gpu", FATE_REFUSED, "550 mailbox unavailable"},
    {7, "moose", "serial-code", FATE_SENT, NULL},
};

static int add_demo_entries(struct ledger *ledger, int64_t now, struct error *err)
{
    struct arena *arena = ledger->arena;
    struct entry *entry;

    for (const struct demo_mail *mail = demo_mails; mail < demo_mails + ARRAY_LEN(demo_mails);
         mail++) {
        entry = ARENA_NEW(arena, struct entry);
        *entry = (struct entry){
            .time = now - mail->days_ago * DAY_S,
            .user = mail->user,
            .detail = mail->detail,
            .snooze_until = UNKNOWN,
            .fate = mail->fate,
            .address = arena_printf(arena, "%s@example.org", mail->user),
            .rules = mail->rules,
            .jobs = UNKNOWN,
            .wasted_gpu_hours = NAN,
        };
        if (ledger_add(ledger, entry, err) < 0)
            return -1;
    }
    entry = ARENA_NEW(arena, struct entry);
    *entry = (struct entry){.time = now - 3 * DAY_S,
                            .user = "marten",
                            .detail = "thesis deadline",
                            .snooze_until = now + 27 * DAY_S};
    return ledger_add(ledger, entry, err);
}

int request_ledger(const struct request *request, bool to_write, struct ledger **ledger,
                   struct error *err)
{
    const char *state = folder_xdg(request->arena, "XDG_STATE_HOME", ".local/state");
    const char *folder = args_text(&request->args, "ledger");

    if (request->demo_store) {
        *ledger = ledger_in_memory(request->arena);
        return add_demo_entries(*ledger, request->now, err);
    }
    if (!folder)
        folder = config_text(request->config, "outreach.ledger",
                             state ? arena_printf(request->arena, "%s/outreach", state) : NULL);
    if (!folder)
        return error_set(err, "there is no home folder for the ledger; give --ledger DIR");
    return ledger_open(request->arena, folder, to_write, ledger, err);
}
