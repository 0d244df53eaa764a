#include "commands/outreach/ledger.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const role_names[ROLE_COUNT] = {
    [ROLE_USER] = "user", [ROLE_PI] = "pi", [ROLE_STAFF] = "staff"};
const char *const fate_names[FATE_COUNT] = {[FATE_UNKNOWN] = "unknown",
                                            [FATE_SENT] = "sent",
                                            [FATE_REFUSED] = "refused",
                                            [FATE_FAILED] = "failed"};

typedef VECTOR(struct entry *) entry_list;

struct ledger *ledger_in_memory(struct arena *arena)
{
    struct ledger *ledger = ARENA_NEW(arena, struct ledger);

    *ledger = (struct ledger){.arena = arena, .fd = -1};
    return ledger;
}

static void remember(struct ledger *ledger, struct entry *entry)
{
    bool is_snooze = known(entry->snooze_until);
    void **place = map_place(
        ledger->arena, is_snooze ? &ledger->snoozes : &ledger->mails[entry->role], entry->user);
    entry_list *mails;

    *VECTOR_PUSH(ledger->arena, ledger->entries) = entry;
    if (is_snooze) {
        *place = entry;
        return;
    }
    mails = *place = *place ? *place : ARENA_NEW(ledger->arena, entry_list);
    *VECTOR_PUSH(ledger->arena, *mails) = entry;
}

static int index_of(const char *const *names, int count, const char *name)
{
    while (count-- && !text_equal(names[count], name))
        continue;
    return count;
}

static int64_t time_at(const json_t *record, const char *key)
{
    int64_t time = UNKNOWN;

    if (json_text_at(record, key))
        time_parse(json_text_at(record, key), &time);
    return time;
}

static int read_fate(const struct map *by_id, const json_t *record, struct error *err)
{
    struct entry *mail = map_get(by_id, json_text_at(record, "id"));
    int fate = index_of(fate_names, FATE_COUNT, json_text_at(record, "fate"));

    if (!mail || fate < 0)
        return error_set(err, "it gives no known fate of an earlier mail");
    mail->fate = (enum fate)fate;
    mail->detail = json_text_at(record, "detail");
    return 0;
}

static int read_record(struct ledger *ledger, struct map *by_id, const json_t *record,
                       struct error *err)
{
    const char *event = json_text_at(record, "event");
    const json_t *hours = json_object_get(record, "wasted_gpu_hours");
    int role = index_of(role_names, ROLE_COUNT, json_text_at(record, "role"));
    struct entry *entry = ARENA_NEW(ledger->arena, struct entry);

    if (text_equal(event, "fate"))
        return read_fate(by_id, record, err);
    *entry = (struct entry){
        .time = time_at(record, "time"),
        .user = json_text_at(record, "user"),
        .by = json_text_at(record, "by"),
        .detail = json_text_at(record, "reason"),
        .snooze_until = text_equal(event, "snooze") ? time_at(record, "until") : UNKNOWN,
        .role = role < 0 ? ROLE_USER : (enum role)role,
        .id = json_text_at(record, "id"),
        .address = json_text_at(record, "address"),
        .rules = json_text_at(record, "rules"),
        .jobs = json_integer_at(record, "jobs"),
        .wasted_gpu_hours = json_is_number(hours) ? json_number_value(hours) : NAN,
    };
    if (!known(entry->time) || !entry->user ||
        !(known(entry->snooze_until) || (text_equal(event, "mail") && entry->id && role >= 0)))
        return error_set(err, "it is neither a whole mail nor a whole snooze");
    if (entry->id)
        *map_place(ledger->arena, by_id, entry->id) = entry;
    remember(ledger, entry);
    return 0;
}

static int read_heading(const json_t *record, struct error *err)
{
    int64_t format = json_integer_at(record, "muster_ledger");

    if (!known(format))
        return error_set(err, "this is not a ledger of muster's");
    if (format != LEDGER_FORMAT)
        return error_set(err, "it has format %lld, which needs a later muster", (long long)format);
    return 0;
}

/* *GOOD_BYTES leaves out a last line that a crash cut short: nothing was done on its strength. */
static int read_lines(struct ledger *ledger, const char *text, size_t length, size_t *good_bytes,
                      struct error *err)
{
    struct map by_id = {0};

    *good_bytes = 0;
    for (size_t line = 1; *good_bytes < length; line++) {
        const char *start = text + *good_bytes, *end = memchr(start, '\n', length - *good_bytes);
        size_t bytes = end ? (size_t)(end - start) + 1 : length - *good_bytes;
        json_t *record = json_keep(ledger->arena, json_loadb(start, bytes, 0, NULL));

        if (!record && !end)
            break;
        if (!record)
            return error_set(err, "%s line %zu is damaged; mend or remove it", ledger->path, line);
        if ((line == 1 ? read_heading(record, err) : read_record(ledger, &by_id, record, err)) < 0)
            return error_prefix(err, "%s line %zu", ledger->path, line);
        *good_bytes += bytes;
    }
    return 0;
}

static int append(struct ledger *ledger, const char *text, struct error *err)
{
    for (size_t left = strlen(text); left;) {
        ssize_t written = write(ledger->fd, text, left);

        if (written < 0)
            return error_system(err, "cannot write '%s'", ledger->path);
        text += written;
        left -= (size_t)written;
    }
    return fsync(ledger->fd) < 0 ? error_system(err, "cannot write '%s'", ledger->path) : 0;
}

/* Takes over RECORD. */
static int append_record(struct ledger *ledger, json_t *record, struct error *err)
{
    char *line = json_dumps(record, JSON_REAL_PRECISION(9));
    int rc = ledger->path ? append(ledger, arena_printf(ledger->arena, "%s\n", line), err) : 0;

    free(line);
    json_decref(record);
    return rc;
}

static void unlock(void *ledger)
{
    close(((struct ledger *)ledger)->fd);
}

/* A folder that is set-group-ID and that its group may write is shared among staff. */
static int lock(struct ledger *ledger, const char *folder, struct error *err)
{
    const mode_t shared = S_ISGID | S_IWGRP;
    struct stat status;

    if (folder_make(ledger->arena, folder, 0700, err) < 0)
        return -1;
    ledger->fd = open(ledger->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (ledger->fd < 0)
        return error_system(err, "cannot write '%s'", ledger->path);
    arena_defer(ledger->arena, unlock, ledger);
    if (stat(folder, &status) == 0 && (status.st_mode & shared) == shared)
        fchmod(ledger->fd, 0660);
    if (flock(ledger->fd, LOCK_EX | LOCK_NB) == 0)
        return 0;
    if (errno == EWOULDBLOCK)
        return error_set(err, "another muster is writing to '%s'; try again when it has ended",
                         ledger->path);
    return error_system(err, "cannot lock '%s'", ledger->path);
}

static int make_ready(struct ledger *ledger, const char *folder, const char *text,
                      size_t good_bytes, struct error *err)
{
    if (ftruncate(ledger->fd, (off_t)good_bytes) < 0)
        return error_system(err, "cannot write '%s'", ledger->path);
    if (good_bytes)
        return text[good_bytes - 1] == '\n' ? 0 : append(ledger, "\n", err);
    if (append_record(ledger, json_pack("{si}", "muster_ledger", LEDGER_FORMAT), err) < 0)
        return -1;
    return file_sync(folder, err);
}

int ledger_open(struct arena *arena, const char *folder, bool to_write, struct ledger **ledger,
                struct error *err)
{
    size_t length, good_bytes;
    char *text;

    *ledger = ledger_in_memory(arena);
    (*ledger)->path = arena_printf(arena, "%s/ledger.jsonl", folder);
    if (to_write && lock(*ledger, folder, err) < 0)
        return -1;
    if (!file_exists((*ledger)->path) && errno == ENOENT)
        return 0;
    if (file_read(arena, (*ledger)->path, &text, &length, err) < 0 ||
        read_lines(*ledger, text, length, &good_bytes, err) < 0)
        return -1;
    return to_write ? make_ready(*ledger, folder, text, good_bytes, err) : 0;
}

static void set_text(struct ledger *ledger, json_t *record, const char *key, const char *text)
{
    if (text)
        json_object_set_new(record, key, json_string(utf8_repair(ledger->arena, text)));
}

static void set_time(json_t *record, const char *key, int64_t time)
{
    char text[TIME_TEXT_BYTES];

    time_format_utc(time, text);
    json_object_set_new(record, key, json_string(text));
}

int ledger_add(struct ledger *ledger, struct entry *entry, struct error *err)
{
    json_t *record = json_pack("{ss}", "event", known(entry->snooze_until) ? "snooze" : "mail");

    set_time(record, "time", entry->time);
    set_text(ledger, record, "user", entry->user);
    if (known(entry->snooze_until)) {
        set_time(record, "until", entry->snooze_until);
        set_text(ledger, record, "reason", entry->detail);
    } else {
        set_text(ledger, record, "role", role_names[entry->role]);
        set_text(ledger, record, "address", entry->address);
        set_text(ledger, record, "id", entry->id);
        set_text(ledger, record, "rules", entry->rules);
        json_object_set_new(record, "jobs", json_known(entry->jobs));
        if (isfinite(entry->wasted_gpu_hours))
            json_object_set_new(record, "wasted_gpu_hours", json_real(entry->wasted_gpu_hours));
    }
    set_text(ledger, record, "by", entry->by);
    if (append_record(ledger, record, err) < 0)
        return -1;
    remember(ledger, entry);
    return 0;
}

int ledger_settle(struct ledger *ledger, struct entry *mail, enum fate fate, const char *detail,
                  struct error *err)
{
    json_t *record =
        json_pack("{ssssss}", "event", "fate", "id", mail->id, "fate", fate_names[fate]);

    set_text(ledger, record, "detail", detail);
    mail->fate = fate;
    mail->detail = detail;
    return append_record(ledger, record, err);
}

bool entry_went_out(const struct entry *entry)
{
    return !known(entry->snooze_until) && (entry->fate == FATE_SENT || entry->fate == FATE_UNKNOWN);
}

const struct entry *ledger_last_mail(const struct ledger *ledger, enum role role, const char *user)
{
    const entry_list *mails = map_get(&ledger->mails[role], user);

    for (size_t i = mails ? mails->count : 0; i--;) {
        if (entry_went_out(mails->items[i]))
            return mails->items[i];
    }
    return NULL;
}

const struct entry *ledger_snooze(const struct ledger *ledger, const char *user, int64_t time)
{
    const struct entry *snooze = map_get(&ledger->snoozes, user);

    return snooze && time < snooze->snooze_until ? snooze : NULL;
}
