#include "commands/outreach/ledger.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const role_names[ROLE_COUNT] = {
    [ROLE_USER] = "user", [ROLE_PI] = "pi", [ROLE_STAFF] = "staff", [ROLE_HOLDER] = "holder"};
const char *const fate_names[FATE_COUNT] = {[FATE_UNKNOWN] = "unknown",
                                            [FATE_SENT] = "sent",
                                            [FATE_REFUSED] = "refused",
                                            [FATE_FAILED] = "failed"};

typedef VECTOR(struct entry *) entry_list;

struct ledger *ledger_in_memory(struct arena *arena)
{
    struct ledger *ledger = ARENA_NEW(arena, struct ledger);

    *ledger = (struct ledger){.arena = arena};
    return ledger;
}

/* A snooze holds however its name was spelt: "Ann" and "ann@example.org" are ann. */
static const char *snooze_key(struct arena *arena, const char *user)
{
    return arena_adopt(arena, g_ascii_strdown(user, (gssize)strcspn(user, "@")));
}

static void remember(struct ledger *ledger, struct entry *entry)
{
    bool is_snooze = known(entry->snooze_until);
    void **place = is_snooze ? map_place(ledger->arena, &ledger->snoozes,
                                         snooze_key(ledger->arena, entry->user))
                             : map_place(ledger->arena, &ledger->mails[entry->role], entry->user);
    entry_list *mails;

    entry->sequence = ledger->entries.count;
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
        .job_ids = json_text_at(record, "job_ids"),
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

static int append(const struct ledger_file *file, const char *text, struct error *err)
{
    for (size_t left = strlen(text); left;) {
        ssize_t written = write(file->fd, text, left);

        if (written < 0)
            return error_system(err, "cannot write '%s'", file->path);
        text += written;
        left -= (size_t)written;
    }
    return fsync(file->fd) < 0 ? error_system(err, "cannot write '%s'", file->path) : 0;
}

static int append_to_all(const struct ledger *ledger, const char *text, struct error *err)
{
    VECTOR_EACH (file, ledger->written) {
        if (append(*file, text, err) < 0)
            return -1;
    }
    return 0;
}

/* Takes over RECORD. */
static const char *line_of(struct arena *arena, json_t *record)
{
    return arena_printf(
        arena, "%s\n",
        (char *)arena_adopt(arena, json_dumps(json_keep(arena, record), JSON_REAL_PRECISION(9))));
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

static const char *entry_line(struct ledger *ledger, const struct entry *entry)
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
        set_text(ledger, record, "job_ids", entry->job_ids);
        json_object_set_new(record, "jobs", json_known(entry->jobs));
        if (isfinite(entry->wasted_gpu_hours))
            json_object_set_new(record, "wasted_gpu_hours", json_real(entry->wasted_gpu_hours));
    }
    set_text(ledger, record, "by", entry->by);
    return line_of(ledger->arena, record);
}

static const char *fate_line(struct ledger *ledger, const struct entry *mail)
{
    json_t *record =
        json_pack("{ssssss}", "event", "fate", "id", mail->id, "fate", fate_names[mail->fate]);

    set_text(ledger, record, "detail", mail->detail);
    return line_of(ledger->arena, record);
}

int ledger_add(struct ledger *ledger, struct entry *entry, struct error *err)
{
    if (append_to_all(ledger, entry_line(ledger, entry), err) < 0)
        return -1;
    remember(ledger, entry);
    return 0;
}

int ledger_settle(struct ledger *ledger, struct entry *mail, enum fate fate, const char *detail,
                  struct error *err)
{
    mail->fate = fate;
    mail->detail = detail;
    return append_to_all(ledger, fate_line(ledger, mail), err);
}

/* The file appears with its heading, so an empty one is never new. A folder that is set-group-ID
 * and that its group may write is shared among staff. */
static int create(struct arena *arena, const char *folder, const char *path, struct error *err)
{
    const mode_t shared = S_ISGID | S_IWGRP;
    char *draft = arena_printf(arena, "%s.XXXXXX", path);
    struct ledger_file file = {path, mkstemp(draft)};
    struct stat status;
    int rc;

    if (file.fd < 0)
        return error_system(err, "cannot write '%s'", path);
    if (stat(folder, &status) == 0 && (status.st_mode & shared) == shared)
        fchmod(file.fd, 0660);
    rc = append(&file, line_of(arena, json_pack("{si}", "muster_ledger", LEDGER_FORMAT)), err);
    if (rc == 0 && link(draft, path) < 0 && errno != EEXIST)
        rc = error_system(err, "cannot write '%s'", path);
    close(file.fd);
    unlink(draft);
    return rc < 0 ? -1 : file_sync(folder, err);
}

static void unlock(void *file)
{
    close(((struct ledger_file *)file)->fd);
}

static int lock(struct arena *arena, const char *folder, struct ledger_file *file,
                struct error *err)
{
    if (folder_make(arena, folder, 0700, err) < 0 ||
        (!file_exists(file->path) && create(arena, folder, file->path, err) < 0))
        return -1;
    file->fd = open(file->path, O_RDWR | O_APPEND | O_CLOEXEC);
    if (file->fd < 0)
        return error_system(err, "cannot write '%s'", file->path);
    arena_defer(arena, unlock, file);
    if (flock(file->fd, LOCK_EX | LOCK_NB) == 0)
        return 0;
    if (errno == EWOULDBLOCK)
        return error_set(err, "another muster is writing to '%s'; try again when it has ended",
                         file->path);
    return error_system(err, "cannot lock '%s'", file->path);
}

/* For each entry, what tells it from the others in whichever file it is. Fills INDEX with them. */
static text_list entry_keys(const struct ledger *ledger, struct map *index)
{
    text_list keys = {0};

    VECTOR_EACH (item, ledger->entries) {
        const struct entry *entry = *item;
        const char *key = entry->id ? entry->id
                                    : arena_printf(ledger->arena, "%" PRId64 " %" PRId64 " %s",
                                                   entry->time, entry->snooze_until, entry->user);

        while (map_get(index, key))
            key = arena_printf(ledger->arena, "%s again", key);
        *map_place(ledger->arena, index, key) = *item;
        *VECTOR_PUSH(ledger->arena, keys) = key;
    }
    return keys;
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *a = *(struct entry *const *)first, *b = *(struct entry *const *)second;

    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

/* Adds OTHER's entries to LEDGER, and gives the lines that OTHER lacks. */
static const char *merge(struct ledger *ledger, const struct ledger *other)
{
    struct map ours = {0}, theirs = {0};
    text_list our_keys = entry_keys(ledger, &ours), their_keys = entry_keys(other, &theirs),
              lacking = {0};
    entry_list all = {0};

    VECTOR_EACH (key, our_keys) {
        struct entry *entry = map_get(&ours, *key);
        const struct entry *twin = map_get(&theirs, *key);

        if (!twin)
            *VECTOR_PUSH(ledger->arena, lacking) = entry_line(ledger, entry);
        if (entry->id && entry->fate != FATE_UNKNOWN && (!twin || twin->fate == FATE_UNKNOWN))
            *VECTOR_PUSH(ledger->arena, lacking) = fate_line(ledger, entry);
        else if (twin)
            *entry = *twin;
        *VECTOR_PUSH(ledger->arena, all) = entry;
    }
    VECTOR_EACH (key, their_keys) {
        if (!map_get(&ours, *key))
            *VECTOR_PUSH(ledger->arena, all) = map_get(&theirs, *key);
    }
    for (size_t i = 0; i < all.count; i++)
        all.items[i]->sequence = i;
    VECTOR_SORT(all, compare_entries);
    *ledger =
        (struct ledger){.arena = ledger->arena, .path = other->path, .written = ledger->written};
    VECTOR_EACH (entry, all)
        remember(ledger, *entry);
    return text_join(ledger->arena, &lacking, "");
}

int ledger_join(struct ledger *ledger, const char *folder, bool to_write, struct error *err)
{
    struct arena *arena = ledger->arena;
    struct ledger *other = ledger_in_memory(arena);
    struct ledger_file *file = ARENA_NEW(arena, struct ledger_file);
    size_t length, good_bytes;
    const char *lacking;
    char *text;

    ledger->path = other->path = file->path = arena_printf(arena, "%s/ledger.jsonl", folder);
    if (to_write && lock(arena, folder, file, err) < 0)
        return -1;
    if (!file_exists(file->path) && errno == ENOENT)
        return 0;
    if (file_read(arena, file->path, &text, &length, err) < 0 ||
        read_lines(other, text, length, &good_bytes, err) < 0)
        return -1;
    if (!good_bytes)
        return error_set(err,
                         "%s is damaged: it is empty, and so cannot say who had mail; restore it, "
                         "or remove it to start afresh",
                         file->path);
    lacking = merge(ledger, other);
    if (!to_write)
        return 0;
    *VECTOR_PUSH(arena, ledger->written) = file;
    if (ftruncate(file->fd, (off_t)good_bytes) < 0)
        return error_system(err, "cannot write '%s'", file->path);
    return append(
        file, arena_printf(arena, "%s%s", text[good_bytes - 1] == '\n' ? "" : "\n", lacking), err);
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
    const struct entry *snooze =
        user ? map_get(&ledger->snoozes, snooze_key(ledger->arena, user)) : NULL;

    return snooze && time < snooze->snooze_until ? snooze : NULL;
}
