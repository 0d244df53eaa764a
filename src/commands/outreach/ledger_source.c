#include "commands/outreach/ledger_source.h"

#include "base/file.h"
#include "base/text.h"
#include "request/history_source.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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

#define REMEDY "set outreach.ledger to a folder that all who send may write (chmod 2770)"

/* FILE.outreach, if FILE is a regular file. */
static void add_place_beside(struct arena *arena, const char *file, text_list *places)
{
    const char *path = file ? arena_adopt(arena, realpath(file, NULL)) : NULL;
    struct stat status;

    if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        *VECTOR_PUSH(arena, *places) = arena_printf(arena, "%s.outreach", path);
}

/* Where everyone who sends for this history, or with this configuration, finds the same folder. */
static text_list common_places(struct request *request)
{
    struct arena *arena = request->arena;
    const char *db = args_text(&request->args, "db"), *config = request->config->path, *store;
    const char *own_config = folder_xdg(arena, "XDG_CONFIG_HOME", ".config");
    bool site_has_store = config_get(request->config, "store.path");
    text_list places = {0};
    struct error ignored;

    if ((!db || site_has_store) && request_store_path(request, &store, &ignored) == 0 &&
        file_exists(store))
        *VECTOR_PUSH(arena, places) = arena_printf(arena, "%s/" STORE_OUTREACH, store);
    if (site_has_store && places.count)
        return places;
    add_place_beside(arena, db, &places);
    if (config && !(own_config && text_starts(config, own_config)))
        add_place_beside(arena, config, &places);
    return places;
}

/* Open to the group that shares the folder above, if there is one. */
static bool make_place(struct arena *arena, const char *place)
{
    const char *parent = arena_strndup(arena, place, (size_t)(strrchr(place, '/') - place) + 1);
    struct stat above;

    if (mkdir(place, 0700) < 0)
        return errno == EEXIST;
    if (stat(parent, &above) == 0 && (above.st_mode & (S_IWGRP | S_ISGID)) &&
        chown(place, (uid_t)-1, above.st_gid) == 0)
        chmod(place, 02770);
    return true;
}

/* Where a place is out of reach, the senders who have only that one in common with the caller would
 * not see the caller's mails. A place that is shared with a group then stands for all. */
static int join_common(const text_list *places, bool to_write, struct ledger *ledger,
                       struct error *err)
{
    const char *missed = NULL;
    bool has_shared = false;
    struct stat status;

    VECTOR_EACH (place, *places) {
        bool exists = to_write ? make_place(ledger->arena, *place) : file_exists(*place);

        if (exists && access(*place, to_write ? R_OK | W_OK | X_OK : R_OK | X_OK) == 0) {
            if (ledger_join(ledger, *place, to_write, err) < 0)
                return -1;
            has_shared |= !to_write || (stat(*place, &status) == 0 && (status.st_mode & S_IWGRP));
        } else if (!missed && (exists || to_write)) {
            missed = *place;
        }
    }
    if (!missed || has_shared)
        return 0;
    return error_set(err,
                     "the senders' ledger at '%s' is closed to you, so people could be mailed "
                     "twice; " REMEDY,
                     missed);
}

int request_ledger(struct request *request, enum ledger_use use, struct ledger **ledger,
                   struct error *err)
{
    struct arena *arena = request->arena;
    const char *state = folder_xdg(arena, "XDG_STATE_HOME", ".local/state");
    const char *own = state ? arena_printf(arena, "%s/outreach", state) : NULL;
    const char *configured = config_text(request->config, "outreach.ledger", NULL);
    text_list places = common_places(request);
    bool to_write = use != LEDGER_READ;

    *ledger = ledger_in_memory(arena);
    if (request->demo_store)
        return add_demo_entries(*ledger, request->now, err);
    if (args_given(&request->args, "ledger"))
        return ledger_join(*ledger, args_text(&request->args, "ledger"), to_write, err);
    if (use == LEDGER_SEND && !configured && !places.count)
        return error_set(err, "with no store there is no ledger that all senders share, so people "
                              "could be mailed twice; " REMEDY);
    if (!own && !configured && !places.count)
        return error_set(err, "there is no home folder for the ledger; give --ledger DIR");
    /* One's own comes first, so that the shared one gets the entries that it lacks. */
    if (own && ledger_join(*ledger, own, to_write && !configured, err) < 0)
        return -1;
    if (!configured)
        return join_common(&places, to_write, *ledger, err);
    VECTOR_EACH (place, places) {
        if (access(*place, R_OK | X_OK) == 0 && ledger_join(*ledger, *place, false, err) < 0)
            return -1;
    }
    return ledger_join(*ledger, configured, to_write, err);
}
