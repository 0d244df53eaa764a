#include "schedulers/slurm/show.h"

#include "base/clock.h"
#include "base/text.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/values.h"

#include <ctype.h>
#include <string.h>

static bool starts_job(const char *line)
{
    return text_starts(line, "JobId=") && isdigit((unsigned char)line[strlen("JobId=")]);
}

show_records show_split(struct arena *arena, char *text)
{
    show_records records = {0};
    size_t number = 1;

    for (char *line = text, *next; line; line = next, number++) {
        next = strchr(line, '\n');
        next = next ? next + 1 : NULL;
        line += records.count ? 0 : strspn(line, " ");
        if (!starts_job(line) && !text_starts(line, "NodeName="))
            continue;
        if (line > text)
            line[-1] = '\0';
        *VECTOR_PUSH(arena, records) = (struct show_record){line, number, NULL};
    }
    return records;
}

bool show_is_job(const struct show_record *record)
{
    return starts_job(record->text);
}

/* On one line, the real key is the one that GroupId follows. */
static char *find_user_key(char *name)
{
    char *first = strstr(name, " UserId="), *on_own_line = strstr(name, "\n   UserId=");

    if (on_own_line)
        return on_own_line;
    for (char *at = first; at; at = strstr(at + 1, " UserId=")) {
        if (text_starts(at + 1 + strcspn(at + 1, " "), " GroupId="))
            return at;
    }
    return first;
}

/* With -d, Slurm 26.05 puts "SLUID=sEG5MB0WMA9700" after the name. */
static void drop_unique_id(char *name)
{
    char *last_word = strrchr(name, ' ');

    if (text_starts(last_word, " SLUID=s"))
        *last_word = '\0';
}

const char *show_take_name(struct arena *arena, struct show_record *record)
{
    char *key = strstr(record->text, " JobName="), *end = key ? find_user_key(key + 1) : NULL;
    char *name, *comment;

    if (!key)
        return strstr(record->text, " UserId=") ? "" : NULL;
    if (!end)
        return NULL;
    name = arena_strndup(arena, key, (size_t)(end - key)) + strlen(" JobName=");
    memmove(key, end, strlen(end) + 1);
    comment = strstr(name, "\n   Comment=");
    if (comment)
        *comment = '\0';
    drop_unique_id(name);
    return text_trim(name);
}

const char *show_phrase(struct arena *arena, const struct show_record *record, const char *key,
                        const char *stop)
{
    const char *mark = arena_printf(arena, " %s=", key), *at = strstr(record->text, mark);
    char *value, *end;

    if (!at)
        return NULL;
    at += strlen(mark);
    value = arena_strndup(arena, at, strcspn(at, "\n"));
    end = stop ? strstr(value, stop) : NULL;
    if (end)
        *end = '\0';
    return slurm_text(text_trim(value));
}

static int64_t checked(struct show_record *record, const char *key, int rc, const int64_t *value)
{
    if (rc < 0 && !record->invalid_key)
        record->invalid_key = key;
    return rc < 0 ? UNKNOWN : *value;
}

int64_t show_count(struct arena *arena, struct show_record *record, const char *key)
{
    int64_t count;

    return checked(record, key, slurm_count(scontrol_word(arena, record->text, key), &count),
                   &count);
}

int64_t show_mebibytes(struct arena *arena, struct show_record *record, const char *key)
{
    const char *text = scontrol_word(arena, record->text, key);
    int64_t bytes;

    return text ? checked(record, key, bytes_parse(text, MIB, &bytes), &bytes) : UNKNOWN;
}

int64_t show_duration(struct arena *arena, struct show_record *record, const char *key)
{
    const char *text = scontrol_word(arena, record->text, key);
    int64_t seconds;

    return checked(record, key, slurm_duration(text, MINUTE_S, &seconds), &seconds);
}

int64_t show_time(struct arena *arena, const struct show_record *record, const char *key,
                  const char *zone)
{
    const char *text = scontrol_word(arena, record->text, key);
    int64_t time = UNKNOWN;

    if (text && (!*zone || time_parse(arena_printf(arena, "%s%s", text, zone), &time) < 0))
        slurm_time(text, &time);
    return time;
}

int show_check(struct arena *arena, const struct show_record *record, struct error *err)
{
    const char *value;

    if (!record->invalid_key)
        return 0;
    value = scontrol_word(arena, record->text, record->invalid_key);
    return error_set(err, "line %zu: invalid %s '%.80s'", record->line, record->invalid_key,
                     value ? value : "");
}

int show_cut_off(const struct show_record *record, struct error *err)
{
    return error_set(err, "line %zu: the record of %.*s is cut off", record->line,
                     (int)strcspn(record->text, " \n"), record->text);
}
